"""What the experiments on failures record."""

from ml.failures.forecast import Estimate
from solvigil.stages.outcome import Outcome
from solvigil.tracking.contest import log_contest
from solvigil.tracking.tracker import Link, Tracker


def log_candidates(tracker: Tracker, probabilities: Outcome, selection: Outcome) -> list[Link]:
    found: Estimate = probabilities.work
    tags = {found.champion: {"champion": True, "mlflow.note.content": found.note}}
    return log_contest(tracker, "failure-probability", found.scores, found.fit, selection.pictures, tags)


def log_warnings(tracker: Tracker, backtest: Outcome) -> list[Link]:
    """A run for each ranking. A metric's name starts with its population."""
    if "failure_scores" not in backtest.tables:
        return []
    origins = backtest.tables["failure_backtest"]["origin"]
    scope = {"first_origin": origins.min(), "last_origin": origins.max(), "known_to": backtest.notes["known_to"]}
    return [
        tracker.log(
            "backtest-warnings",
            str(ranking),
            parameters={"ranking": ranking, **scope},
            metrics=dict(zip(scores["population"] + "_" + scores["metric"], scores["value"], strict=True)),
            tables={"failure_scores": scores},
        )
        for ranking, scores in backtest.tables["failure_scores"].groupby("ranking", sort=False)
    ]
