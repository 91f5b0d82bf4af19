"""For a counterparty analyst: exposure by status, limits exceeded, exposure under each scenario, and what changed."""

from typing import Any

import pandas as pd

from solvigil.report.changes import changes
from solvigil.report.contents import PackContents
from solvigil.report.names import key_columns
from solvigil.report.page import records
from solvigil.returns.decisions import STATUSES

TITLE = "Exposures"
UNMATCHED = "not in the returns"


def _scenarios(held: pd.DataFrame, contents: PackContents) -> list[dict[str, Any]]:
    """A name that cannot be stressed is unknown, never safe."""
    stress, keys = contents.table("stress"), key_columns(held)
    if stress is None:
        return []
    found = []
    for scenario, results in stress.groupby("scenario", sort=False):
        rows = held.merge(results[[*keys, "outcome"]], how="left")
        was_short, falls = rows["outcome"] == "already short", rows["outcome"] == "falls short"
        is_unknown = rows["outcome"].fillna("unknown") == "unknown"
        found.append(
            {
                "scenario": scenario,
                "short": rows.loc[was_short | falls, "exposure"].sum(),
                "new": rows.loc[falls, "exposure"].sum(),
                "unknown": rows.loc[is_unknown, "exposure"].sum(),
                "names": records(rows[falls]),
            }
        )
    return found


def context(contents: PackContents) -> dict[str, Any] | None:
    exposures = contents.tables["exposures"]
    if exposures.empty:
        return None
    held = exposures.merge(contents.watchlist.drop(columns="exposure"), how="left", on=key_columns(exposures))
    held["decided_status"] = held["decided_status"].fillna(UNMATCHED)
    held = held.sort_values("exposure", ascending=False, kind="stable")
    by_status = held.groupby("decided_status")
    return {
        "total": held["exposure"].sum(),
        "counterparties": len(held),
        "by_status": [
            (status, by_status["exposure"].sum()[status], records(by_status.get_group(status)))
            for status in (*STATUSES, UNMATCHED)
            if status in by_status.groups
        ],
        "exceeded": records(held[held["exposure"] > held["limit"]]),
        "without_limit": int(held["limit"].isna().sum()),
        "scenarios": _scenarios(held, contents),
        "changes": changes(list(records(held[held["rank"].notna()]))),
    }
