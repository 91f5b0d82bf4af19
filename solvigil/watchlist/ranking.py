"""Statuses and ranks, with memory of earlier quarters and the analyst's overrides."""

import numpy as np
import pandas as pd

from solvigil.config import quarters
from solvigil.returns.decisions import STATUSES, Override
from solvigil.watchlist.scoring import ACT, PILLARS, WATCH, Evidence

LISTED = ("act", "watch")


def rank(assessment: pd.DataFrame, memories: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """`memories` holds earlier quarters' assessments, latest first."""
    table = assessment.assign(remembered_quarter=np.nan, remembered_trigger=None)
    for quarter, earlier in reversed(memories.items()):
        tripped = earlier.groupby("insurer")[ACT + WATCH].any()
        trigger = table["insurer"].map(tripped[tripped.any(axis=1)].idxmax(axis=1))
        table.loc[trigger.notna(), "remembered_quarter"] = quarter
        table["remembered_trigger"] = trigger.where(trigger.notna(), table["remembered_trigger"])
    rules = {
        "exited": ~table["is_active"],
        "act": table[ACT].any(axis=1),
        "watch": table[WATCH].any(axis=1) | table["remembered_quarter"].notna(),
        "unknown": table["is_quarantined"] | (table["lacks"] != ""),
    }
    table["status"] = np.select(list(rules.values()), list(rules), "clear")
    table["order"] = table["status"].map(STATUSES.index)
    table = table.sort_values(["order", "score", "solvency_ratio", "insurer"], ascending=[True, False, True, True])
    return table.drop(columns="order").assign(rank=np.arange(1, len(table) + 1))


def compare(table: pd.DataFrame, previous: pd.DataFrame | None) -> pd.DataFrame:
    """Add the previous rank and status, and who has entered or left the list."""
    before = (table[:0] if previous is None else previous).drop_duplicates("insurer").set_index("insurer")
    table = table.assign(
        previous_rank=table["insurer"].map(before["rank"]).astype("Int64"),
        previous_status=table["insurer"].map(before["status"]).astype("str"),
    )
    listed, was_listed = table["status"].isin(LISTED), table["previous_status"].isin(LISTED)
    change = np.select([listed & ~was_listed, was_listed & ~listed], ["entered", "left"], "")
    return table.assign(change=pd.Series(change, table.index, "str").where((change != "") & (previous is not None)))


def override(table: pd.DataFrame, overrides: list[tuple[str, Override]]) -> pd.DataFrame:
    """Set each insurer's latest override beside its computed status, which it never replaces."""
    rows = [(name, each.status, each.reason, each.owner, quarters.label(each.expires)) for name, each in overrides]
    columns = ["insurer", "override_status", "override_reason", "override_owner", "override_expires"]
    return table.merge(
        pd.DataFrame(rows, columns=columns, dtype="str").drop_duplicates("insurer", keep="last"), how="left"
    )


def for_committee(table: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    table = table.join(
        evidence.status[["is_proxy", "claims_headroom", "asset_headroom", "breach_probability"]], on="insurer"
    )
    return table[
        [
            *(
                "rank",
                "insurer",
                "status",
                "score",
                "previous_rank",
                "reasons",
                "confidence",
                "previous_status",
                "change",
            ),
            *("override_status", "override_reason", "override_owner", "override_expires"),
            *("solvency_ratio", "is_proxy", "breach_probability", "claims_headroom", "asset_headroom"),
            *("combined_ratio", "tests_failed"),
            *(f"{pillar}_points" for pillar in PILLARS),
        ]
    ].astype({"is_proxy": "boolean"})
