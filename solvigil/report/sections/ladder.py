"""Insurers on each rung of the regime's ladder."""

from typing import Any

from solvigil.report.contents import PackContents
from solvigil.report.page import records

TITLE = "Capital"


def context(contents: PackContents) -> dict[str, Any]:
    regime, watchlist = contents.plan.regime, contents.watchlist
    table = watchlist.dropna(subset="solvency_ratio").sort_values("solvency_ratio")
    stages = regime.stage(table["solvency_ratio"].to_numpy())
    rungs = [(rung, records(table[stages == stage])) for stage, rung in enumerate(regime.ladder, 1)]
    unplaced = watchlist[watchlist["solvency_ratio"].isna() & (watchlist["status"] != "exited")]
    return {"rungs": rungs[::-1] if len(table) else [], "unplaced": records(unplaced)}
