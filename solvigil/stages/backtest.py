"""Past quarters replayed with only what was known in each."""

from collections.abc import Iterable

import pandas as pd
from tqdm import tqdm

from ml import NotEnoughData
from ml.solvency import backtest
from solvigil import UserError
from solvigil.config import quarters
from solvigil.returns.decisions import Event
from solvigil.returns.items import name_key
from solvigil.stages import solvency
from solvigil.stages.history import History
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.events import evaluate
from solvigil.watchlist.evidence import Evidence, probabilities_count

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


def _warnings(history: History, start: int, events: list[Event]) -> dict[str, pd.DataFrame]:
    plan = history.plan
    lineage = history.tables(plan.as_of)["int_lineage"]
    names = {name_key(name): insurer for filer, insurer in lineage.itertuples(index=False) for name in (filer, insurer)}
    rows = [(names.get(name_key(plan.register.name(e.insurer) or e.insurer)), e.quarter, e.event) for e in events]
    if strangers := [event.insurer for event, row in zip(events, rows, strict=True) if row[0] is None]:
        raise UserError(
            f"The events file names '{strangers[0]}', who has no returns here. Add the spelling to the register."
        )
    now = history.evidence(plan.as_of, with_forecasts=True)
    replayed = [quarter for quarter in plan.calendar if quarter >= start]
    rankings = history.rankings(_progress(replayed, "Watchlists"), probabilities_count(now.forecasts))
    lists = {quarter: now.under_current_names(table).drop_duplicates("insurer") for quarter, table in rankings.items()}
    if not lists:
        raise UserError("No quarter from --from on has a watchlist to replay. Give an earlier one.")
    befell = pd.DataFrame(rows, columns=["insurer", "quarter", "event"])
    lead_times, summary = evaluate(lists, befell, plan.settings.watchlist.worst_share)
    return {"lead_times": lead_times, "warning_scores": summary}


def replay(history: History, start: int, events: list[Event]) -> Outcome:
    """The note `missing` gives the reason for each table that could not be made."""
    outcome = Outcome(notes={"missing": {}})
    try:
        outcome.tables |= _forecasts(history, start)
    except NotEnoughData as reason:
        outcome.notes["missing"] |= dict.fromkeys(["backtest", "backtest_scores", "calibration"], str(reason))
        outcome.remarks.append(f"Forecasts were not backtested: {reason}.")
    if events:
        outcome.tables |= _warnings(history, start, events)
    else:
        outcome.notes["missing"] |= dict.fromkeys(["lead_times", "warning_scores"], "it needs --events")
    return outcome
