"""Each ratio over time: an insurer's own, its peer group's median and its market's. Charts and tables share them."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from solvigil.config import definitions, quarters
from solvigil.report import charts
from solvigil.report.contents import PackContents
from solvigil.report.names import Row, key, key_columns

HISTORY, MOST_CHARTS, FEWEST_FOR_A_TREND = 20, 4, 3
CHARTED = ["solvency_ratio", "combined_ratio", "capital_to_liabilities", "change_in_equity", "loss_ratio"]
CHARTED += ["premium_growth", "market_share"]


def axis(contents: PackContents) -> list[int]:
    """Every period has a place, so one with no return is drawn as a gap."""
    plan = contents.plan
    return list(reversed(range(plan.as_of, min(plan.calendar) - 1, -contents.quarters_apart)))


class Series:
    def __init__(self, contents: PackContents) -> None:
        self.contents, self.slots = contents, axis(contents)[-HISTORY:]
        self.periods = list(map(quarters.label, self.slots))
        panel = contents.tables["panel"].assign(slot=lambda rows: self.slot(rows["quarter"]))
        keys = key_columns(panel)
        panel = panel.drop_duplicates([*keys, "slot"], keep="last")
        panel = panel.assign(sector=panel.get("sector", ""))
        ratios = [name for name in contents.tables["latest_ratios"]["ratio"].unique() if name in panel]
        self._medians = self._own_medians() | self._market_medians(panel, ratios)

        recent = panel[panel["slot"] >= self.slots[0]]
        self.charted = [name for name in CHARTED if name in recent and recent[name].notna().any()]
        self._own = {name: self._lines(recent, keys, name) for name in self.charted}
        groups = contents.tables.get("groups")
        grouped = (
            recent.assign(group=0)[:0] if groups is None else recent.merge(groups[[*key_columns(groups), "group"]])
        )
        self._groups = {name: self._lines(grouped, ["sector", "group"], name) for name in self.charted}

    def slot(self, quarter: Any) -> Any:
        """In a yearly market, the place on the axis of a year that ends in another month."""
        return quarter + (self.contents.plan.as_of - quarter) % self.contents.quarters_apart

    def _market_medians(self, panel: pd.DataFrame, ratios: list[str]) -> dict[str, dict[tuple[str, int], float]]:
        medians = panel.groupby(["sector", "slot"])[ratios].median().to_dict()
        # The market's own table has this one, and no page may differ from it.
        market = self.contents.tables["market"]
        market = market.assign(sector=market.get("sector", ""), slot=self.slot(market["period"].map(quarters.parse)))
        return medians | {"solvency_ratio": market.groupby(["sector", "slot"])["solvency_median"].last().to_dict()}

    def _own_medians(self) -> dict[str, dict[tuple[str, int], float]]:
        """The panel has only the shipped ratios, so the user's own take each insurer's latest value."""
        latest = self.contents.tables["latest_ratios"]
        own = latest[~latest["ratio"].isin(definitions.RATIOS)]
        own = own.assign(sector=own.get("sector", ""), slot=self.slot(own["quarter"]))
        return {
            name: rows.groupby(["sector", "slot"])["value"].median().to_dict() for name, rows in own.groupby("ratio")
        }

    def _lines(self, rows: pd.DataFrame, keys: list[str], ratio: str) -> dict[tuple[Any, ...], list[float | None]]:
        if rows.empty:
            return {}
        wide = rows.groupby([*keys, "slot"])[ratio].median().unstack().reindex(columns=self.slots).dropna(how="all")
        return dict(zip(wide.index.to_frame().itertuples(index=False, name=None), charts.plain(wide), strict=True))

    def median(self, ratio: str, row: Row, quarter: int) -> float:
        """The middle figure for that period in the row's sector."""
        return self._medians.get(ratio, {}).get((row.get("sector", ""), self.slot(quarter)), np.nan)

    def group(self, ratio: str, member: Row) -> list[float | None]:
        """`member` is a row of the peer groups."""
        return self._groups[ratio].get((member.get("sector", ""), member["group"]), [])

    def group_charts(self, members: list[Row]) -> list[tuple[str, charts.Chart]]:
        groups = sorted({member["group"]: member for member in members}.items())
        known = [
            ratio
            for ratio in self.charted
            if any(value is not None for _, member in groups for value in self.group(ratio, member))
        ]
        found = []
        for ratio in known[:2]:
            lines = [
                charts.line(f"Group {number}", self.group(ratio, member), colour)
                for (number, member), colour in zip(groups, cycle(charts.COLOURS))
            ]
            found.append((ratio, charts.Chart(self.periods, "%", lines)))
        return found

    def own_charts(self, row: Row) -> list[tuple[str, charts.Chart]]:
        most = MOST_CHARTS if len(self.contents.plan.calendar) >= FEWEST_FOR_A_TREND else 2
        ratios = [ratio for ratio in self.charted if key(row) in self._own[ratio]][:most]
        return [(ratio, self.chart(ratio, row)) for ratio in ratios]

    def chart(self, ratio: str, row: Row) -> charts.Chart:
        medians = charts.plain([self.median(ratio, row, slot) for slot in self.slots])
        lines = [charts.line("This insurer", self._own[ratio].get(key(row), []), charts.BLUE, _bounds(ratio))]
        if (member := self.contents.row("groups", row)) and (typical := self.group(ratio, member)):
            lines.append(charts.line(f"Peer group {member['group']} median", typical, charts.GREEN))
        lines.append(charts.line("Market median", medians, charts.GREY))
        if ratio != "solvency_ratio":
            return charts.Chart(self.periods, "%", lines)
        limits, fan = charts.limits(self.contents.plan.regime), charts.fan(self.contents.row("forecasts", row))
        return charts.Chart(self.periods, "% of required capital", lines, limits=limits, fan=fan)


def _bounds(ratio: str) -> list[float]:
    definition = definitions.RATIOS[ratio]
    return [float(definition[end]) for end in ("floor", "cap") if definition[end] and float(definition[end])]
