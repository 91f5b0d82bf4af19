"""What the experiments on solvency record."""

import math

from ml.solvency.choice import PERSISTENCE
from ml.solvency.forecast import Outlook
from ml.solvency.published import Fitted
from solvigil.stages.outcome import Outcome
from solvigil.tracking import learners
from solvigil.tracking.champion import saved_champion
from solvigil.tracking.contest import log_contest
from solvigil.tracking.tracker import Link, Tracker

EXPERIMENT = "solvency-forecast"


def log_published(tracker: Tracker, fit: Fitted, selection: Outcome, pictures: dict[str, bytes]) -> Link:
    sizes = fit.curve["size"]
    return tracker.log(
        "solvency-published",
        f"{fit.learner} on {fit.features}",
        parameters={"learner": fit.learner, "features": fit.features, **fit.search.parameters},
        metrics={f"{row.split}_{row.metric}": row.value for row in fit.scores.itertuples()},
        curves={f"{split}_rmse_curve": zip(sizes, fit.curve[split], strict=True) for split in ("train", "test")},
        tables={"search": fit.search.table, **selection.tables},
        pictures=selection.pictures | pictures,
        model=learners.saved(fit.pipeline),
    )


def log_candidates(tracker: Tracker, forecasts: Outcome, selection: Outcome) -> list[Link]:
    """A run for the champion, which holds the model behind the published numbers, and then one for each candidate."""
    found: Outlook = forecasts.work
    scores = found.scores.set_index(["model", "features", "metric"])["value"]
    error, baseline = scores[*found.champion, "mae"], scores[*PERSISTENCE, "mae"]
    description = found.note
    if not math.isnan(error):
        description += (
            f' Its mean absolute error in the log ratio is {error:.3f}, and that of "no change" {baseline:.3f}.'
        )
    champion = tracker.log(
        EXPERIMENT,
        "champion",
        parameters={"learner": found.champion.model, "features": found.champion.features},
        metrics={"mae": error},
        tables={"scores": found.scores},
        model=saved_champion(found.model),
        tags={"interval": forecasts.notes["interval"], "mlflow.note.content": description},
    )
    return [champion, *log_contest(tracker, EXPERIMENT, found.scores, found.fit, selection.pictures)]


def log_backtest(tracker: Tracker, backtest: Outcome) -> list[Link]:
    if "backtest" not in backtest.tables:
        return []
    origins = backtest.tables["backtest"]["origin"]
    scope = {
        "horizon": tracker.plan.settings.forecast.horizon,
        "first_origin": origins.min(),
        "last_origin": origins.max(),
    }
    tables = {name: backtest.tables[name] for name in ("backtest_scores", "calibration")}
    return [
        tracker.log(
            "backtest",
            str(model),
            parameters={"model": model, **scope},
            metrics=dict(zip(scores["metric"], scores["value"], strict=True)),
            tables={name: table[table["model"] == model] for name, table in tables.items()},
        )
        for model, scores in tables["backtest_scores"].groupby("model")
    ]
