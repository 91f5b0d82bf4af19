"""What each scenario would do to the market, and to the insurers that it would take under the minimum."""

from typing import Any

import pandas as pd

from solvigil.report.contents import PackContents, by_sector
from solvigil.report.names import Row
from solvigil.report.page import records

TITLE = "Stress"
MOST_ROWS = 25


def _vulnerable(results: pd.DataFrame, contents: PackContents) -> list[tuple[Row, dict[str, Row]]]:
    """Each insurer that some scenario takes under the minimum, with its results. The easiest to break comes first."""
    falling = results[results["outcome"] == "falls short"].sort_values("breaking_multiple", kind="stable")
    insurers = records(falling.drop_duplicates("insurer").head(MOST_ROWS))
    return [(insurer, {row["scenario"]: row for row in contents.rows("stress", insurer)}) for insurer in insurers]


def context(contents: PackContents) -> dict[str, Any] | None:
    stress = contents.tables["stress"]
    if stress["solvency_ratio"].isna().all():
        return None
    markets = []
    for sector, results in by_sector(stress):
        summary = contents.tables["stress_summary"]
        if sector:
            summary = summary[summary["sector"] == sector]
        summary = summary.sort_values("shortfall", ascending=False, kind="stable")
        says_something = (summary["tested"] > 0) | (summary["new_breaches"] > 0)
        markets.append(
            {
                "sector": sector,
                "insurers": results["insurer"].nunique(),
                "already_short": results.loc[results["outcome"] == "already short", "insurer"].nunique(),
                "falling": results.loc[results["outcome"] == "falls short", "insurer"].nunique(),
                "scenarios": records(summary[says_something]),
                "untested": list(summary.loc[~says_something, "scenario"]),
                "vulnerable": _vulnerable(results, contents),
            }
        )
    return {"markets": markets}
