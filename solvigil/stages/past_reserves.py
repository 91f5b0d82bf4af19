"""The reserve warning replayed at each past valuation, with only what was known then."""

import pandas as pd
from tqdm import tqdm

from ml.reserves.scoring import score
from solvigil.config import quarters
from solvigil.stages.history import History
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.evidence import Evidence

TABLES = ["reserve_backtest", "reserve_scores"]
COLUMNS = ["insurer", "origin", "probability", "predicted", "actual", "low", "high", "booked", "last_development"]
COLUMNS += ["probability_from", "size_from"]


def _replay(history: History, origin: int) -> pd.DataFrame | None:
    """One origin's forecasts, beside the development that was reported a year later."""
    found = history.reserve_warning(origin).work
    if found is None:
        return None
    later = history.tables(origin + 4)
    rows = Evidence.of(later).under_current_names(found.forecasts[found.forecasts["quarter"] == origin])
    outcomes = later["reserve_development"].query("quarter == @origin + 4").set_index("insurer")
    # After a merger the development is another company's, so the forecast has no outcome.
    rows = rows.drop_duplicates("insurer", keep=False).assign(
        origin=quarters.label(origin),
        actual=lambda table: table["insurer"].map(outcomes["development_to_reserves"]) / 100,
        probability_from=found.chance.champion.model,
        size_from=found.size.champion.model,
    )
    return rows.dropna(subset="actual")[COLUMNS]


def replay(history: History, start: int) -> Outcome:
    """The note `missing` gives the reason if the tables could not be made."""
    plan = history.plan
    developed = history.tables(plan.as_of)["reserve_development"].dropna(subset="development_to_reserves")
    origins = sorted(set(developed["quarter"] - 4) & set(plan.calendar), reverse=True)
    progress = tqdm([int(each) for each in origins if each >= start], "Reserves", leave=False, disable=None)
    parts = [part for origin in progress if (part := _replay(history, origin)) is not None and len(part)]
    if not parts:
        reason = "no valuation has both past development to learn from and its own a year later"
        remarks = [f"The reserve warning was not backtested: {reason}."] if len(developed) else []
        return Outcome(notes={"missing": dict.fromkeys(TABLES, reason)}, remarks=remarks)
    rows = pd.concat(parts).sort_values(["origin", "insurer"], ignore_index=True)
    return Outcome(tables={"reserve_backtest": rows, "reserve_scores": score(rows)}, notes={"missing": {}})
