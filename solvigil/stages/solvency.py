"""The solvency forecast, and the tables that it shares with the solvency paper."""

from dataclasses import replace

import pandas as pd

from ml import NotEnoughData
from ml.contest.rolling import YearFit, year_end
from ml.parallel import Spread
from ml.solvency import forecast
from solvigil.config import definitions, quarters
from solvigil.config.regimes import Regime
from solvigil.plan import Plan
from solvigil.stages.outcome import Outcome

NOTHING_CONFIRMED = "Boruta confirmed no ratio, so the learners are fitted on all inputs only."
MOST_NAMED = 11
_UNUSED = {"unavailable": "The data cannot supply", "uninformative": "Constant or absent in training"}
_FIRST_COLUMNS = ["insurer", "origin", "target", "model", "features"]
_FIRST_COLUMNS += ["predicted", "low", "high", "breach_probability", "stage"]


def with_capital(panel: pd.DataFrame) -> pd.DataFrame:
    if panel["solvency_ratio"].isna().all():
        raise NotEnoughData("the market reports no available and required capital")
    return panel


def recipe(plan: Plan) -> forecast.Recipe:
    options, regime = plan.settings.forecast, plan.regime
    return forecast.Recipe(
        definitions.SOLVENCY_INPUTS, regime.minimum, regime.watch, options.horizon, options.boruta_iterations, plan.seed
    )


def describe_selection(selection: pd.DataFrame, panel: pd.DataFrame) -> Outcome:
    """Boruta's decisions, with a row and a reason for each of the 22 ratios that it never saw."""
    unused = [ratio for ratio in definitions.SOLVENCY_INPUTS if ratio not in set(selection["ratio"])]
    causes = ["uninformative" if ratio in panel else "unavailable" for ratio in unused]
    table = pd.concat([selection, pd.DataFrame({"ratio": unused, "decision": causes})], ignore_index=True)
    table["paper_name"] = [definitions.RATIOS.get(ratio, {}).get("paper_name") for ratio in table["ratio"]]

    confirmed = table.loc[table["decision"] == "confirmed", "ratio"].tolist()
    remarks = [] if confirmed else [NOTHING_CONFIRMED]
    for cause, words in _UNUSED.items():
        named = [f"{row.ratio} ({row.paper_name})" for row in table[table["decision"] == cause].itertuples()]
        if len(named) > MOST_NAMED:
            remarks.append(f"{words}: {len(named)} of the 22 ratios.")
        elif named:
            remarks.append(f"{words}: {', '.join(named)}.")
    return Outcome(confirmed, {"selection": table}, {"confirmed": confirmed}, remarks)


def forecast_tables(table: pd.DataFrame, scores: pd.DataFrame, regime: Regime) -> dict[str, pd.DataFrame]:
    table = table.assign(stage=regime.stage(table["predicted"].to_numpy()))
    table["stage_name"] = [regime.ladder[stage - 1].name for stage in table["stage"]]
    table[["origin", "target"]] = table[["origin", "target"]].map(quarters.label)
    return {
        "forecasts": table.reindex(columns=[*_FIRST_COLUMNS, *table.columns.difference(_FIRST_COLUMNS)]),
        "scores": scores[["model", "features", "split", "metric", "value"]],
    }


def select(panel: pd.DataFrame, plan: Plan, spread: Spread) -> Outcome:
    """The yearly fits. Even when this year has none to show, the forecast goes on from those that there are."""
    fits = forecast.fit_years(with_capital(panel), plan.as_of, recipe(plan), spread)
    if year_end(plan.as_of) not in fits:
        return Outcome(fits, skipped="the history is too short to validate a selection")
    return replace(describe_selection(fits[year_end(plan.as_of)].selection, panel), work=fits)


def predict(panel: pd.DataFrame, status: pd.DataFrame, fits: dict[int, YearFit], plan: Plan, spread: Spread) -> Outcome:
    found = forecast.outlook(with_capital(panel), plan.as_of, recipe(plan), fits, spread, explain=True)
    (model, features), interval = found.champion, "quantile_forests" if found.learned_interval else "past_errors"
    proxies = panel[["insurer", "quarter", "is_proxy"]].rename(columns={"quarter": "origin"})
    table = found.forecasts.assign(model=model, features=features, interval=interval).merge(proxies)
    table = table[table["insurer"].isin(status.loc[status["exit"].isna() & ~status["is_silent"], "insurer"])]
    notes = {"champion": model, "features": features, "interval": interval}
    inputs = found.inputs[found.inputs["insurer"].isin(table["insurer"])]
    tables = forecast_tables(table, found.scores, plan.regime) | {"forecast_inputs": inputs}
    return Outcome(found, tables, notes, [found.note])
