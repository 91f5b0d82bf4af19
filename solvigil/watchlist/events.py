"""Known events and past assessments, as the plain rows that the failure models read."""

from collections.abc import Iterable, Sequence

import pandas as pd

from solvigil.returns.businesses import Businesses
from solvigil.returns.decisions import Event
from solvigil.returns.register import Register


def match(events: Sequence[Event], lineage: pd.DataFrame, register: Register) -> tuple[pd.DataFrame, list[str]]:
    """The events under their insurers' current names, and the names that match no insurer.

    What befalls a composite befalls each of its businesses.
    """
    businesses = Businesses(lineage[["filer", "insurer"]].to_numpy(), register)
    befell = [(event, businesses.by_sector(event.insurer).values()) for event in events]
    rows = [(insurer, event.quarter, event.event) for event, insurers in befell for insurer in insurers]
    strangers = [event.insurer for event, insurers in befell if not insurers]
    table = pd.DataFrame(rows, columns=["insurer", "quarter", "event"]).astype({"insurer": "str", "quarter": int})
    return table.drop_duplicates(["insurer", "quarter"], ignore_index=True), list(dict.fromkeys(strangers))


def describe(assessed: pd.DataFrame, panel: pd.DataFrame, ratios: Iterable[str]) -> pd.DataFrame:
    """The active insurers of an assessment, with their state and the latest usable value of each ratio."""
    rows = assessed[assessed["is_active"]].astype({"quarter": int}).sort_values(["quarter", "insurer"])
    wanted = [ratio for ratio in dict.fromkeys(ratios) if ratio not in rows]
    known = panel.reindex(columns=["insurer", "quarter", *wanted]).astype({"quarter": int}).sort_values("quarter")
    known[wanted] = known.groupby("insurer")[wanted].ffill().astype(float)
    rows = pd.merge_asof(rows, known, on="quarter", by="insurer").copy()  # joins its many blocks of columns
    is_overdue, in_breach = rows["returns_overdue"] > 0, rows["under_minimum"] | rows["no_equity"]
    return rows.assign(is_overdue=is_overdue, in_breach=in_breach, looked_sound=~is_overdue & ~in_breach)
