"""The watchlist, with its memory recomputed from what was known in each earlier quarter."""

from dataclasses import dataclass

import pandas as pd

from ml import NotEnoughData
from solvigil.config import quarters
from solvigil.plan import Plan
from solvigil.returns.items import name_key
from solvigil.stages.history import History
from solvigil.stages.outcome import Outcome
from solvigil.watchlist import ranking
from solvigil.watchlist.reasons import explain
from solvigil.watchlist.scoring import Evidence, assess


@dataclass(frozen=True)
class Earlier:
    assessments: dict[int, pd.DataFrame]
    previous: int | None
    previous_ranking: pd.DataFrame | None


def _earlier(plan: Plan, reach: int) -> list[int]:
    return sorted(
        (quarter for quarter, is_full in plan.calendar.items() if is_full and 0 < plan.as_of - quarter <= reach),
        reverse=True,
    )


def under_current_names(table: pd.DataFrame, lineage: pd.DataFrame) -> pd.DataFrame:
    """An earlier quarter's table, for insurers that have since been renamed or merged."""
    names = lineage.set_index("filer")["insurer"]
    return table.assign(insurer=table["insurer"].map(names).fillna(table["insurer"]))


def _memories(history: History, quarter: int, lineage: pd.DataFrame) -> dict[int, pd.DataFrame]:
    found = {
        q: history.assessment(q) for q in _earlier(history.plan.at(quarter), history.plan.settings.watchlist.memory)
    }
    return {q: under_current_names(t, lineage) for q, t in found.items() if t is not None}


def ranked(history: History, quarter: int) -> pd.DataFrame:
    assessment = history.assessment(quarter)
    assert assessment is not None
    return ranking.rank(assessment, _memories(history, quarter, history.tables(quarter)["int_lineage"]))


def look_back(history: History, lineage: pd.DataFrame) -> Outcome:
    plan = history.plan
    before = next((quarter for quarter in _earlier(plan, 4) if history.assessment(quarter) is not None), None)
    previous = None if before is None else under_current_names(ranked(history, before), lineage)
    return Outcome(Earlier(_memories(history, plan.as_of, lineage), before, previous))


def rank(known: Evidence, earlier: Earlier, lineage: pd.DataFrame, plan: Plan) -> Outcome:
    if known.status.empty:
        raise NotEnoughData("no insurer writes this line")
    table = ranking.rank(assess(known, plan.regime, plan.settings.watchlist).reset_index(), earlier.assessments)
    table = ranking.compare(table, earlier.previous_ranking)

    names = {name_key(filer): insurer for filer, insurer in lineage.itertuples(index=False)}
    names |= {name_key(insurer): insurer for insurer in table["insurer"]}
    overrides = [
        (names.get(name_key(plan.register.name(each.insurer) or each.insurer)), each) for each in plan.overrides
    ]
    table = ranking.override(table, [(name, each) for name, each in overrides if name and each.expires >= plan.as_of])

    reasons = explain(table, known, plan.regime, plan.settings.watchlist)
    table = table.merge(reasons.groupby("insurer")["reason"].agg(" | ".join).rename("reasons"), on="insurer")
    notes = {
        "statuses": table["status"].value_counts(sort=False).to_dict(),
        "previous": earlier.previous and quarters.label(earlier.previous),
    }
    remarks = [f"The override for '{each.insurer}' matches no insurer." for name, each in overrides if not name]
    return Outcome(None, {"watchlist": ranking.for_committee(table, known), "reasons": reasons}, notes, remarks)
