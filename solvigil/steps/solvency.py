"""Boruta and the solvency models, as published or as a forecast."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ml import NotEnoughData
from solvigil import tracking
from solvigil.config import definitions, quarters
from solvigil.plan import Plan
from solvigil.steps import Output, Run, step
from solvigil.steps.warehouse import evidence

if TYPE_CHECKING:
    from ml.solvency.forecast import Outlook, Recipe
    from ml.solvency.published import Split

NOTHING_CONFIRMED = "Boruta confirmed no ratio, so the learners are fitted on all inputs only."
COLUMNS = [
    "insurer",
    "origin",
    "target",
    "model",
    "features",
    "predicted",
    "low",
    "high",
    "breach_probability",
    "stage",
]


def _depends(plan: Plan) -> Any:
    return plan.settings.forecast, plan.regime, plan.seed, plan.settings.tracking


def solvency_panel(run: Run) -> pd.DataFrame:
    panel = evidence(run).read("_panel")
    if panel["solvency_ratio"].isna().all():
        raise NotEnoughData("the market reports no available and required capital")
    return panel


def recipe(plan: Plan) -> "Recipe":
    from ml.solvency.forecast import Recipe

    options, regime = plan.settings.forecast, plan.regime
    return Recipe(
        definitions.SOLVENCY_INPUTS,
        regime.minimum,
        regime.watch,
        options.horizon,
        options.boruta_iterations,
        plan.seed,
    )


def outlook(run: Run, explain: bool = False) -> "Outlook":
    panel = solvency_panel(run)

    from ml.solvency import forecast

    fits = forecast.fit_years(panel, run.plan.as_of, recipe(run.plan), run.spread)
    return forecast.outlook(panel, run.plan.as_of, recipe(run.plan), fits, run.spread, explain)


@step(depends=_depends)
def prospects(run: Run, out: Output) -> None:
    """The bare forecast, for the watchlist's memory and for backtests."""
    found = outlook(run)
    out.write("_champion", found.forecasts.assign(chosen=" on ".join(found.champion).removesuffix(" on none")))
    out.write("_persistence", found.persistence)


def _split(run: Run) -> "Split":
    panel = solvency_panel(run)

    from ml.solvency import published

    return published.split(panel, definitions.SOLVENCY_INPUTS, run.plan.as_of)


@step("selection", depends=_depends)
def selection(run: Run, out: Output) -> None:
    from solvigil.report import solvency_pictures as pictures

    panel, plan = solvency_panel(run), run.plan
    if plan.method == "published":
        from ml.solvency.published import multiple
        from ml.solvency.selection import exact_forest, select

        data, iterations = _split(run), plan.settings.forecast.published_boruta_iterations
        inputs = data.train[data.ratios].to_numpy()
        table = select(inputs, multiple(data.train), data.ratios, iterations, plan.seed, exact_forest)
    elif field := outlook(run).field:
        table = field.selection
    else:
        raise NotEnoughData("the history is too short to validate a selection")
    unused = [ratio for ratio in definitions.SOLVENCY_INPUTS if ratio not in set(table["ratio"])]
    causes = {ratio: "unavailable" if ratio not in panel else "uninformative" for ratio in unused}
    table = pd.concat(
        [table, pd.DataFrame({"ratio": list(causes), "decision": list(causes.values())})], ignore_index=True
    )
    table["paper_name"] = [definitions.RATIOS.get(ratio, {}).get("paper_name") for ratio in table["ratio"]]
    out.write("selection", table)

    out.notes["confirmed"] = table.loc[table["decision"] == "confirmed", "ratio"].tolist()
    out.notes["remarks"] = [NOTHING_CONFIRMED] * (not out.notes["confirmed"])
    for cause, words in {
        "unavailable": "The data cannot supply",
        "uninformative": "Constant or absent in training",
    }.items():
        named = [f"{ratio} ({definitions.RATIOS[ratio]['paper_name']})" for ratio in unused if causes[ratio] == cause]
        if named:
            out.notes["remarks"].append(
                f"{words}: {', '.join(named) if len(named) < 12 else f'{len(named)} of the 22 ratios'}."
            )
    pictures.decisions(out.folder / "6-boruta.png", table.dropna(subset="importance"))


@step("forecasts", "scores", depends=_depends)
def forecasts(run: Run, out: Output) -> None:
    table, scores = (_fit_published if run.plan.method == "published" else _forecast)(run, out)
    regime = run.plan.regime
    table["stage"] = regime.stage(table["predicted"].to_numpy())
    table["stage_name"] = [regime.ladder[stage - 1].name for stage in table["stage"]]
    table[["origin", "target"]] = table[["origin", "target"]].map(quarters.label)
    out.write("forecasts", table.reindex(columns=[*COLUMNS, *table.columns.difference(COLUMNS)]))
    out.write("scores", scores[["model", "features", "split", "metric", "value"]])


def _fit_published(run: Run, out: Output) -> tuple[pd.DataFrame, pd.DataFrame]:
    data, chosen, regime = _split(run), run.need(selection), run.plan.regime

    from ml.solvency import published
    from solvigil.report import solvency_pictures as pictures

    run.start_workers()
    fits = published.fit_all(data, chosen.notes["confirmed"], regime.stage, run.plan.seed)
    actual = data.test["solvency_ratio"].to_numpy()
    rows = pd.DataFrame(
        {"insurer": data.test["insurer"], "origin": data.test["quarter"], "target": data.test["quarter"]}
    )
    rows = rows.assign(actual=actual, actual_stage=regime.stage(actual))
    table = pd.concat([rows.assign(model=fit.learner, features=fit.features, predicted=fit.predicted) for fit in fits])
    pictures.curves(out.folder / "7-curves.png", fits)
    pictures.stages(out.folder / "8-stages.png", fits, actual, regime)
    out.notes |= {"training_rows": len(data.train), "test_rows": len(data.test)}
    out.notes["mlflow"] = [
        tracking.log(
            run,
            "solvency-published",
            f"{fit.learner} on {fit.features}",
            parameters={"learner": fit.learner, "features": fit.features, **fit.search.parameters},
            metrics={f"{row.split}_{row.metric}": row.value for row in fit.scores.itertuples()},
            curves={
                f"{name}_rmse_curve": list(zip(fit.curve["size"], fit.curve[name], strict=True))
                for name in ("train", "test")
            },
            tables={"search": fit.search.table, "selection": chosen.read("selection")},
            pictures=[*chosen.pictures, *out.pictures],
            model=tracking.learner(fit.pipeline),
        )
        for fit in fits
    ]
    return table, pd.concat([fit.scores for fit in fits])


def _forecast(run: Run, out: Output) -> tuple[pd.DataFrame, pd.DataFrame]:
    from sklearn.dummy import DummyRegressor

    from ml.solvency.forecast import PERSISTENCE

    found, known = outlook(run, explain=True), evidence(run)
    status, panel = known.read("_status"), known.read("_panel")
    proxies = panel[["insurer", "quarter", "is_proxy"]].rename(columns={"quarter": "origin"})
    table = found.forecasts.assign(model=found.champion[0], features=found.champion[1]).merge(proxies)
    table = table[table["insurer"].isin(status.loc[status["exit"].isna(), "insurer"])]
    interval = "quantile_forests" if found.learned_interval else "past_errors"
    out.notes |= {
        "champion": found.champion[0],
        "features": found.champion[1],
        "interval": interval,
        "remarks": [found.note],
    }

    models = {PERSISTENCE: DummyRegressor(strategy="constant", constant=0.0).fit(np.zeros((1, 1)), [0.0])}
    models |= found.field.learners if found.field else {}
    out.notes["mlflow"] = []
    for learner, features in dict.fromkeys(
        [*models, *zip(found.scores["model"], found.scores["features"], strict=True)]
    ):
        search = found.field.searches.get(learner) if found.field else None
        scores = found.scores.query("model == @learner and features == @features")
        link = tracking.log(
            run,
            "solvency-forecast",
            learner if search is None else f"{learner} on {features}",
            parameters={"learner": learner, "features": features, **(search.parameters if search else {})},
            metrics=dict(zip(scores["metric"], scores["value"], strict=True)),
            tables={"search": search.table} if search else {},
            pictures=run.get(selection).pictures if features == "boruta" else [],
            model=tracking.learner(models[learner, features]) if (learner, features) in models else None,
            tags={"champion": (learner, features) == found.champion, "interval": interval},
        )
        out.notes["mlflow"].append(link)
        if (learner, features) == found.champion:
            out.notes["champion_run"] = link["run"]
    return table.assign(interval=interval), found.scores
