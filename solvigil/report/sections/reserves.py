"""Who is likely to be short of reserves, and by how much."""

from typing import Any

from solvigil.report.contents import PackContents
from solvigil.report.page import records

TITLE = "Reserves"
MOST_ROWS = 15
LIKELY = 0.25  # a chance of strengthening that is worth the committee's time


def context(contents: PackContents) -> dict[str, Any] | None:
    table = contents.table("reserves")
    if table is None or table[["estimate", "one_year_development"]].isna().all(axis=None):
        return None
    rows = [row for row in records(table) if (found := contents.find(row)) and found["status"] != "exited"]
    estimated = [row for row in rows if row["deficiency"] is not None]
    short = [row for row in estimated if row["deficiency"] > max(row["standard_error"] or 0, 1)]
    likely = [row for row in rows if (row["strengthening_probability"] or 0) >= LIKELY]
    # A hole matters by what it does to capital and, failing that, by its size.
    short.sort(key=lambda row: (row["solvency_ratio_after"] is None, row["solvency_ratio_after"], -row["deficiency"]))
    likely.sort(key=lambda row: -row["strengthening_probability"])
    return {
        "insurers": len(rows),
        "estimated": len(estimated),
        "unsupported": [row for row in rows if row["estimate"] is None and row["estimated_share"] is not None],
        "short": short,
        "likely": likely,
        "most": MOST_ROWS,
        "likely_from": LIKELY,
        "warning": contents.outcomes["reserve_warning"],
    }
