"""The tables from which both the pack and the workbook are made."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from solvigil.config import quarters
from solvigil.plan import Plan
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.wording import count

# Queries for the analyst and not for the insurer. They may name other insurers.
HOUSEKEEPING = ["similar_name", "possible_successor", "filed_after_exit", "unmatched_decision"]
_STANDING = ["stopped_filing", "never_filed", *HOUSEKEEPING]


@dataclass
class PackContents:
    plan: Plan
    tables: dict[str, pd.DataFrame]  # from the warehouse
    outputs: dict[str, Outcome]
    remarks: list[str]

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
    def signals(self) -> pd.DataFrame:
        return self.outputs["watchlist"].tables["signals"].reset_index(drop=True)

    @cached_property
    def quarters_apart(self) -> int:
        """The step of every chart: a year where most insurers file yearly."""
        return 4 if self.warehouse("filing_status")["is_yearly"].mean() > 0.5 else 1

    @cached_property
    def market(self) -> pd.DataFrame:
        market = self.warehouse("market")
        market = market[market["sector"] == market["sector"].iloc[0]].drop(columns="sector")
        return market[(self.plan.as_of - market["period"].map(quarters.parse)) % self.quarters_apart == 0]

    @property
    def premium_base(self) -> str | None:
        """The premium that most insurers' underwriting ratios go over."""
        return next(iter(self.latest["premium_base"].mode()), None)

    @property
    def proxy_note(self) -> str:
        """What the proxy is, and which period's premium it took."""
        if not self.plan.regime.proxy:
            return ""
        used = self.outputs["watchlist"].notes["proxy_premiums"]
        periods = "; ".join(f"{period} ({count(insurers, 'insurer')})" for period, insurers in used.items())
        label = self.plan.regime.proxy.label
        return f"{label}. The premium is that of {periods}." if used else f"{label}."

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
