"""The main ratios of those ranked highest. Shade is the fifth of the market, and a mark shows a broken limit."""

import math
from typing import Any

import numpy as np
import pandas as pd

from solvigil.config import definitions
from solvigil.report.contents import PackContents, by_sector
from solvigil.report.names import key_columns
from solvigil.report.page import records
from solvigil.watchlist.case import COSTLY

TITLE = "Ratios"
MOST_ROWS = 40
RATIOS = ["solvency_ratio", "combined_ratio", "loss_ratio", "expense_ratio", "return_on_equity", "change_in_equity"]
RATIOS += ["net_premium_to_equity", "liabilities_to_liquid_assets", "receivables_to_equity", "premium_growth"]
RATIOS += ["capital_to_liabilities", "benefit_ratio", "surrender_ratio", "net_cash_flow_ratio"]


def _better(ratio: str, limits: dict[str, Any]) -> int:
    """Only its passing range says which way a user's own ratio is healthier."""
    if ratio in definitions.RATIOS:
        return definitions.better(ratio)
    return 1 if ratio in limits and max(limits[ratio]) == math.inf else 0


def _cells(latest: pd.DataFrame, limits: dict[str, Any]) -> pd.DataFrame:
    worse = latest["raw_value"] * latest["ratio"].map(lambda ratio: -_better(ratio, limits) or 1)
    fifth = np.ceil(5 * worse.groupby(latest["ratio"]).rank(pct=True) - 1e-9).fillna(0).astype(int)
    low, high = (latest["ratio"].map({name: end(ends) for name, ends in limits.items()}) for end in (min, max))
    is_outside = (latest["raw_value"] < low) | (latest["raw_value"] > high) | latest["fails_test"].eq(True)
    return latest.assign(fifth=fifth, is_outside=is_outside)


def context(contents: PackContents) -> dict[str, Any] | None:
    regime, latest = contents.plan.regime, contents.tables["latest_ratios"]
    wanted = list(dict.fromkeys([*RATIOS, *contents.plan.settings.ratios]))
    latest = latest[latest["ratio"].isin(wanted)]
    if latest.empty:
        return None
    limits = {"combined_ratio": (-math.inf, COSTLY), "solvency_ratio": (regime.watch, math.inf), **regime.tests}
    maps = []
    for sector, insurers in by_sector(contents.watchlist[contents.watchlist["status"] != "exited"]):
        keys, shown = key_columns(insurers), insurers.head(MOST_ROWS)
        cells = _cells(latest.merge(insurers[keys]), limits)
        by_cell = {(cell["insurer"], cell["ratio"]): cell for cell in records(cells.merge(shown[keys]))}
        if ratios := [ratio for ratio in wanted if ratio in set(cells["ratio"])]:
            maps.append((sector, ratios, records(shown), by_cell))
    return {"maps": maps, "limits": limits}
