"""The tables from which both the pack and the workbook are made."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from solvigil.config import quarters
from solvigil.plan import Plan
from solvigil.stages.outcome import Outcome

_STANDING = ["stopped_filing", "never_filed", "similar_name", "unmatched_decision"]


@dataclass
class Material:
    plan: Plan
    tables: dict[str, pd.DataFrame]  # from the warehouse
    outputs: dict[str, Outcome]
    remarks: list[str]
    premium_base: str | None

    def table(self, stage: str, name: str) -> pd.DataFrame | None:
        table = self.outputs[stage].tables.get(name)
        return None if table is None else table.reset_index(drop=True)

    def warehouse(self, name: str) -> pd.DataFrame:
        return self.tables[name].copy()

    @cached_property
    def watchlist(self) -> pd.DataFrame:
        self.outputs["watchlist"].need()
        return self.outputs["watchlist"].tables["watchlist"].reset_index(drop=True)

    @cached_property
    def latest(self) -> pd.DataFrame:
        return self.warehouse("latest_ratios")

    @cached_property
    def queries(self) -> pd.DataFrame:
        return self.warehouse("queries")

    @cached_property
    def open_queries(self) -> pd.DataFrame:
        """Undecided queries on the last year's returns, and those that stand until answered. Gravest first."""
        queries, line = self.queries, self.plan.line
        recent = (queries["period"] > quarters.label(self.plan.as_of - 4)) | queries["rule"].isin(_STANDING)
        relevant = (
            (line == "total") | queries["line"].isin([line, "total"]) | (queries["rule"] == "expenses_without_premium")
        )
        rows = queries[recent & relevant & queries["decision"].isna()]
        gravity = rows.assign(minor=rows["line"] != line, aside=rows["rule"] != "expenses_without_premium")
        keys = {"quarantined": False, "severity": True, "period": False, "aside": True, "minor": True}
        return rows.loc[gravity.sort_values(list(keys), ascending=list(keys.values()), kind="stable").index]
