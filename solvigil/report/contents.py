"""The tables from which the pack and the workbook are made, and each insurer's rows in them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from solvigil.plan import Plan
from solvigil.report.names import Key, Row, key, key_columns
from solvigil.report.page import records
from solvigil.report.queries import open_queries
from solvigil.returns.decisions import STATUSES
from solvigil.returns.sectors import split_frame
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.wording import count


def by_sector(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each sector's rows. The name is empty where there is only one."""
    if table["sector"].nunique() > 1:
        yield from table.groupby("sector")
    else:
        yield "", table


class PackContents:
    def __init__(self, plan: Plan, upstreams: Mapping[str, Any], remarks: list[str]) -> None:
        """`upstreams` has the warehouse's tables and the stages' outcomes, each under its own name."""
        self.plan, self.remarks = plan, remarks
        self.outcomes = {name: each for name, each in upstreams.items() if isinstance(each, Outcome)}
        self.outcomes["watchlist"].need()
        self.notes = {name: outcome.notes for name, outcome in self.outcomes.items()}
        self.tables = {name: split_frame(each) for name, each in upstreams.items() if isinstance(each, pd.DataFrame)}
        for outcome in self.outcomes.values():
            self.tables |= {name: split_frame(table.reset_index(drop=True)) for name, table in outcome.tables.items()}
        self.tables["open_queries"] = open_queries(self.tables["queries"], plan)
        self.tables["standing_now"] = self.tables["standing"][self.tables["standing"]["quarter"] == plan.as_of]
        self._grouped: dict[str, tuple[list[str], dict[Key, list[Row]]]] = {}

    def table(self, name: str) -> pd.DataFrame | None:
        """None where its stage was skipped."""
        return self.tables.get(name)

    def rows(self, name: str, row: Row) -> list[Row]:
        """One insurer's rows in a table. One that has no sectors gives the same rows to each of its businesses."""
        if name not in self._grouped:
            table = self.tables.get(name, pd.DataFrame())
            grouped: dict[Key, list[Row]] = defaultdict(list)
            for each in records(table):
                grouped[key(each)].append(each)
            self._grouped[name] = key_columns(table), dict(grouped)
        columns, found = self._grouped[name]
        return found.get(tuple(row[column] for column in columns), [])

    def row(self, name: str, row: Row) -> Row | None:
        return next(iter(self.rows(name, row)), None)

    @cached_property
    def watchlist(self) -> pd.DataFrame:
        """In the committee's order: by the decided status, and then by rank."""
        table = self.tables["watchlist"]
        return table.sort_values("decided_status", key=lambda statuses: statuses.map(STATUSES.index), kind="stable")

    @cached_property
    def insurers(self) -> list[Row]:
        return list(records(self.watchlist))

    @cached_property
    def _by_key(self) -> dict[Key, Row]:
        gravest = {(row["insurer"],): row for row in reversed(self.insurers)}
        return gravest | {key(row): row for row in self.insurers}

    def find(self, row: Row) -> Row | None:
        """The watchlist's row for a row of any table. A composite named with no sector is its graver business."""
        return self._by_key.get(key(row)) or self._by_key.get((row["insurer"],))

    @cached_property
    def counts(self) -> dict[str, int]:
        return self.watchlist["decided_status"].value_counts().reindex(STATUSES, fill_value=0).to_dict()

    @cached_property
    def quarters_apart(self) -> int:
        """The step of every chart: a year where most insurers file yearly."""
        return 4 if self.tables["filings"]["is_yearly"].mean() > 0.5 else 1

    @cached_property
    def is_proxy(self) -> bool:
        return bool(self.watchlist["is_proxy"].any())

    @property
    def premium_base(self) -> str | None:
        """The premium that most insurers' underwriting ratios go over."""
        return next(iter(self.tables["latest_ratios"]["premium_base"].mode()), None)

    @property
    def proxy_note(self) -> str:
        """What the proxy is, and which period's premium it took."""
        if not self.plan.regime.proxy:
            return ""
        used = self.notes["watchlist"]["proxy_premiums"]
        periods = "; ".join(f"{period} ({count(insurers, 'insurer')})" for period, insurers in used.items())
        proxy, sectors = self.plan.regime.proxy, {"", *self.watchlist["sector"]}
        label = ". ".join(each.label for each in [proxy, *(case for case in proxy.cases if case.sector in sectors)])
        return f"{label}. The premium is that of {periods}." if used else f"{label}."
