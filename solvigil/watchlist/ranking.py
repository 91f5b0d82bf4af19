"""Statuses and ranks. Each quarter's list follows from its own assessment and from the list before it."""

import numpy as np
import pandas as pd

from solvigil.config.regimes import Regime
from solvigil.config.watchlist import Watchlist
from solvigil.returns.decisions import STATUSES
from solvigil.watchlist.evidence import Evidence
from solvigil.watchlist.scoring import RULES, assess

LISTED = ("act", "silent", "watch")
LATENESS = ("silent", "overdue")
_GRAVITY = {status: place for place, status in enumerate(STATUSES)}
_KEPT = ["rank", "status", "rule", "rule_quarter", "listed_since", "last_breach", "last_breach_source"]


def _before(table: pd.DataFrame, previous: pd.DataFrame | None) -> pd.DataFrame:
    """Each insurer's row in the previous list. After a merger that is the graver of the two."""
    if previous is None:
        return pd.DataFrame(np.nan, table.index, _KEPT).astype({"status": "str", "rule": "str"})
    if "name_then" in previous:
        # A predecessor stopped filing because it merged, so its lateness is nothing to inherit.
        previous = previous[(previous["name_then"] == previous["insurer"]) | ~previous["rule"].isin(LATENESS)]
    gravest = previous.sort_values("place").drop_duplicates("insurer").set_index("insurer")
    return gravest[_KEPT].reindex(table["insurer"]).set_axis(table.index)


def follow(assessment: pd.DataFrame, previous: pd.DataFrame | None, memory: int) -> pd.DataFrame:
    """One quarter's list, the gravest first. `place` counts through all sectors, and `rank` within each."""
    table, before = assessment.copy(), _before(assessment, previous)
    quarter, is_active = table["quarter"], table["is_active"]

    in_breach = table["breach_quarter"].notna()
    breach_source = table["capital_source"].where(table["under_minimum"], table["equity_source"])
    table["last_breach"] = table["breach_quarter"].astype(float).where(in_breach, before["last_breach"])
    table["last_breach_source"] = breach_source.where(in_breach, before["last_breach_source"])
    is_recovering = table["rule"].isna() & is_active & (quarter - table["last_breach"] <= memory)
    rule = table["rule"].mask(is_recovering, "recent_breach")

    is_unknown = table["is_quarantined"] | table["lacks"].ne("")
    unlisted = pd.Series(np.where(is_unknown, "unknown", "clear"), table.index)
    status = rule.map(RULES | {"recent_breach": "watch"}).fillna(unlisted).where(is_active, "exited")

    # Only a whole, usable return can improve a status. A partial one can still disprove a breach.
    has_filed = (table["last_return"].astype(float) == quarter) & ~table["is_quarantined"]
    may_improve = has_filed & (~table["is_incomplete"] | before["rule"].isin(["under_minimum", "no_equity"]))
    is_held = is_active & ~may_improve & (before["status"].map(_GRAVITY) < status.map(_GRAVITY))
    table["is_held"] = is_held
    table["status"] = status.mask(is_held, before["status"]).astype("str")
    table["rule"] = rule.mask(is_held, before["rule"]).astype("str")
    table["rule_quarter"] = quarter.astype(float).mask(is_held, before["rule_quarter"])

    is_listed, was_listed = table["status"].isin(LISTED), before["status"].isin(LISTED)
    table["listed_since"] = before["listed_since"].where(was_listed, quarter).where(is_listed)
    table["quarters_listed"] = (quarter - table["listed_since"] + 1).fillna(0).astype(int)
    table["previous_rank"], table["previous_status"] = before["rank"].astype("Int64"), before["status"]
    change = pd.Series(np.where(is_listed, "entered", "left"), table.index, "str")
    table["change"] = change.where((is_listed != was_listed) & (previous is not None))

    # Silence foretells failure better than any ratio does, so within a status the overdue come first.
    table = table.assign(gravity=table["status"].map(_GRAVITY), is_overdue=table["returns_overdue"] > 0)
    ascending = {"gravity": True, "is_overdue": False, "score": False, "solvency_ratio": True, "insurer": True}
    table = table.sort_values(list(ascending), ascending=list(ascending.values()))
    ranks = table.groupby("sector").cumcount() + 1
    return table.drop(columns="gravity").assign(place=np.arange(1, len(table) + 1), rank=ranks)


def _from_the_start(evidence: Evidence, regime: Regime, settings: Watchlist) -> pd.DataFrame:
    """The last list, by way of every earlier one, all with the quarantines and names known to this evidence."""
    previous = None
    for _, assessment in assess(evidence, regime, settings).table.groupby("quarter"):
        previous = follow(assessment, previous, settings.memory)
    return previous


def after(evidence: Evidence, previous: pd.DataFrame | None, regime: Regime, settings: Watchlist) -> pd.DataFrame:
    """The list as of the evidence's own quarter, given the one before as it stood at the time."""
    if previous is None:
        return _from_the_start(evidence, regime, settings)
    assessment = assess(evidence, regime, settings, since=evidence.as_of).table
    return follow(assessment, evidence.under_current_names(previous), settings.memory)
