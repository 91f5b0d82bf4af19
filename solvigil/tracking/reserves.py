"""What the experiments on reserves record."""

from dataclasses import replace
from pathlib import Path

from mlflow.models import Model

from ml.reserves.distribution import Entrant, LocationScale
from ml.reserves.warning import Contest, Outlook
from solvigil.stages.outcome import Outcome
from solvigil.tracking import learners, parts
from solvigil.tracking.contest import log_contest
from solvigil.tracking.tracker import Link, Saver, Tracker


def saved(entrant: Entrant) -> Saver:
    def save(path: Path) -> None:
        path.mkdir()
        parts.dump([vars(entrant.model), entrant.trees], path / parts.FILE)
        Model().add_flavor("python_function", loader_module=__name__, data=parts.FILE).save(str(path / "MLmodel"))

    return save


def _load_pyfunc(path: str) -> Entrant:
    """MLflow calls this by name."""
    fields, trees = parts.load(path)
    return Entrant(LocationScale(**fields), trees)


def _log(tracker: Tracker, experiment: str, contest: Contest, found: Outlook) -> list[Link]:
    """A run for the champion, with its model and the inputs that it was given, and then one for each candidate."""
    fit, champion = contest.fit, contest.champion
    learner, model = fit.learners.get(champion) if fit else None, None
    if learner is not None:
        model = saved(learner) if isinstance(learner, Entrant) else learners.saved(learner)
    own = contest.scores.set_index(["model", "features"]).loc[[champion]]
    link = tracker.log(
        experiment,
        "champion",
        parameters={"learner": champion.model, "features": champion.features},
        metrics=dict(zip(own["metric"], own["value"], strict=True)),
        tables={"scores": contest.scores, "inputs": found.inputs, **({"selection": fit.selection} if fit else {})},
        model=model,
        tags={"champion": True},
    )
    if fit:
        fit = replace(fit, learners={each: one for each, one in fit.learners.items() if each.model in fit.searches})
    return [link, *log_contest(tracker, experiment, contest.scores, fit, {})]


def log_candidates(tracker: Tracker, warned: Outcome) -> list[Link]:
    """Returns the two champions' runs."""
    found: Outlook = warned.work
    contests = {"reserve-strengthening": found.chance, "reserve-development": found.size}
    return [replace(_log(tracker, name, contest, found)[0], name=name) for name, contest in contests.items()]


def log_reserve_backtest(tracker: Tracker, backtest: Outcome) -> list[Link]:
    if "reserve_scores" not in backtest.tables:
        return []
    origins = backtest.tables["reserve_backtest"]["origin"]
    return [
        tracker.log(
            "reserve-backtest",
            f"reserves by {model}",
            parameters={"model": model, "first_origin": origins.min(), "last_origin": origins.max()},
            metrics=dict(zip(scores["metric"], scores["value"], strict=True)),
        )
        for model, scores in backtest.tables["reserve_scores"].groupby("model")
    ]
