"""What the experiments on solvency record."""

import numpy as np
from sklearn.dummy import DummyRegressor

from ml.solvency.forecast import PERSISTENCE, Outlook
from ml.solvency.published import Fitted
from solvigil.stages.outcome import Outcome
from solvigil.tracking import models
from solvigil.tracking.tracker import Link, Tracker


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
        model=models.learner(fit.pipeline),
    )


def log_candidates(tracker: Tracker, forecasts: Outcome, selection: Outcome) -> list[Link]:
    """A run for each candidate, the champion's first."""
    found: Outlook = forecasts.work
    fitted = {PERSISTENCE: DummyRegressor(strategy="constant", constant=0.0).fit(np.zeros((1, 1)), [0.0])}
    fitted |= found.field.learners if found.field else {}
    scored = zip(found.scores["model"], found.scores["features"], strict=True)
    links = []
    for learner, features in dict.fromkeys([found.champion, *fitted, *scored]):
        search = found.field.searches.get(learner) if found.field else None
        scores = found.scores.query("model == @learner and features == @features")
        link = tracker.log(
            "solvency-forecast",
            learner if search is None else f"{learner} on {features}",
            parameters={"learner": learner, "features": features, **(search.parameters if search else {})},
            metrics=dict(zip(scores["metric"], scores["value"], strict=True)),
            tables={"search": search.table} if search else {},
            pictures=selection.pictures if features == "boruta" else {},
            model=models.learner(fitted[learner, features]) if (learner, features) in fitted else None,
            tags={"champion": (learner, features) == found.champion, "interval": forecasts.notes["interval"]},
        )
        links.append(link)
    return links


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
