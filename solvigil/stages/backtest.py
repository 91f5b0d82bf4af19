"""Past quarters replayed with only what was known in each."""

from collections.abc import Iterable

import pandas as pd
from tqdm import tqdm

from ml import NotEnoughData
from ml.solvency import backtest
from solvigil.config import quarters
from solvigil.returns.decisions import Event
from solvigil.stages import past_reserves, past_warnings, solvency
from solvigil.stages.history import History
from solvigil.stages.outcome import Outcome
from solvigil.warehouse.quarter import is_small
from solvigil.watchlist.evidence import Evidence

COLUMNS = ["insurer", "origin", "target", "model", "current", "predicted", "low", "high"]
COLUMNS += ["q05", "q25", "q50", "q75", "q95", "breach_probability", "actual", "chosen"]
COLUMNS += ["breach_probability_counts", "base_rate", "trend"]


def _progress(origins: list[int], label: str) -> Iterable[int]:
    return tqdm(origins, desc=label, unit="quarter", leave=False, disable=None)


def _replay(history: History, origin: int, target: int) -> pd.DataFrame | None:
    """Each model's forecasts at one origin, beside the ratio as it was reported at the target."""
    found = history.outlook(origin)
    if found is None or found.persistence["low"].isna().all():
        return None
    champion = found.forecasts.assign(chosen=" on ".join(found.champion).removesuffix(" on none"))
    models = {"champion": champion, "persistence": found.persistence, "table": found.table}
    panel, recipe = history.tables(origin)["panel"], solvency.recipe(history.plan)
    if (published := backtest.published_forecast(panel, origin, recipe, history.memo.spread)) is not None:
        models["published"] = published
    rows, later = pd.concat([table.assign(model=name) for name, table in models.items()]), history.tables(target)
    # After a merger the ratio is another company's, so the forecast has no outcome.
    rows = Evidence.of(later).under_current_names(rows[rows["origin"] == origin])
    rows = rows.drop_duplicates(["insurer", "model"], keep=False)
    outcomes = later["panel"].query("quarter == @target").dropna(subset="solvency_ratio")
    return rows.merge(outcomes[["insurer", "solvency_ratio"]].rename(columns={"solvency_ratio": "actual"}))


def _forecasts(history: History, start: int) -> dict[str, pd.DataFrame]:
    plan, horizon = history.plan, history.plan.settings.forecast.horizon
    solvency.with_capital(history.tables(plan.as_of)["panel"])
    origins = [quarter for quarter in plan.calendar if quarter >= start and quarter + horizon in plan.calendar]
    # The latest first: it needs several years' fits at once, and they then run side by side.
    parts = [_replay(history, origin, origin + horizon) for origin in _progress(origins[::-1], "Backtest")]
    if not any(part is not None and len(part) for part in parts):
        raise NotEnoughData(
            f"no origin has both past outcomes to learn from and its own outcome {horizon} quarters later"
        )
    rows = pd.concat(parts, ignore_index=True).sort_values(["origin", "insurer", "model"], ignore_index=True)
    tables = {
        "backtest_scores": backtest.score(rows, plan.regime.minimum, plan.seed),
        "calibration": backtest.calibration(rows, plan.regime.minimum),
    }
    rows[["origin", "target"]] = rows[["origin", "target"]].map(quarters.label)
    return tables | {"backtest": rows[COLUMNS]}


def replay(history: History, start: int, events: list[Event]) -> Outcome:
    """The note `missing` gives the reason for each table that could not be made."""
    # Watchlists are replayed from the earliest on, and forecasts from the latest back.
    wanted = sorted((quarter for quarter in history.plan.calendar if quarter >= start), reverse=not events)
    with history.ahead((History.tables, quarter) for quarter in wanted if is_small(history.plan)):
        return _every_backtest(history, start, events)


def _every_backtest(history: History, start: int, events: list[Event]) -> Outcome:
    if events:
        outcome = past_warnings.replay(history, start, events)
    else:
        outcome = Outcome(notes={"missing": dict.fromkeys(past_warnings.TABLES, "it needs --events, or events.csv")})
    try:
        outcome.tables |= _forecasts(history, start)
    except NotEnoughData as reason:
        outcome.notes["missing"] |= dict.fromkeys(["backtest", "backtest_scores", "calibration"], str(reason))
        outcome.remarks.append(f"Forecasts were not backtested: {reason}.")
    reserves = past_reserves.replay(history, start)
    outcome.tables |= reserves.tables
    outcome.notes["missing"] |= reserves.notes["missing"]
    outcome.remarks += reserves.remarks
    return outcome
