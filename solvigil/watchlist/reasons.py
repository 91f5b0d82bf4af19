"""Each insurer's three main reasons, with the cells that they rest on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pandas as pd

from solvigil.config import definitions
from solvigil.config.quarters import label
from solvigil.config.regimes import Regime
from solvigil.config.watchlist import Watchlist
from solvigil.watchlist.scoring import ACT, PILLARS, WATCH, Evidence, indicator_points

Reason = tuple[str, str]  # words and source

MOST = 3
COSTLY = 105  # the top of the combined ratio's usual range
_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve"
_IMPOSSIBLE = "such as negative premium or claims without premium"
_BASES = {"trailing twelve months": " over twelve months", "year to date": " for the year to date"}
_REMEMBERED = {
    "no_equity": "equity was not positive",
    "under_minimum": "under the minimum",
    "likely_breach": "likely to breach the minimum",
    "silent": "a return was overdue",
    "under_watch_level": "under the watch level",
    "failed_tests": "failed several absolute tests",
    "impossible_figures": "repeatedly filed impossible figures",
    "worst_scores": "among the worst scores",
}


def count(number: float, noun: str) -> str:
    words = _NUMBERS.split()
    return f"{words[int(number)] if number < len(words) else int(number)} {noun}{'s' * (number != 1)}"


def _percent(value: float, limit: float | None = None) -> str:
    """Whole percent, unless that would round a shortfall up to its limit."""
    if limit is not None and value < limit <= round(value):
        return f"{min(round(value, 1), limit - 0.1):,.1f}%"
    return f"{round(value):,}%"


def _streaks(panel: pd.DataFrame, holds: pd.Series, yearly: pd.Series) -> dict[str, int]:
    """For how many returns in a row, up to the latest, a condition has held."""
    step = panel["insurer"].map(yearly).eq(True) * 3 + 1
    follows = panel.groupby("insurer")["quarter"].shift(-1).sub(panel["quarter"]).fillna(0) <= step
    return (holds & follows)[::-1].groupby(panel["insurer"]).cumprod().groupby(panel["insurer"]).sum().to_dict()


@dataclass(frozen=True)
class _Case:
    """All that is known of one insurer, and the market figures that it is set against."""

    row: dict[str, Any]
    ratios: dict[str, dict[str, Any]]
    streaks: dict[str, int]
    regime: Regime

    def source(self, *ratios: str) -> str:
        cells = (self.ratios[name]["source"] for name in ratios if name in self.ratios)
        found = dict.fromkeys(cell for each in cells if isinstance(each, str) for cell in each.split("; "))
        return "; ".join(found) or self.row["source"]

    def lasting(self, ratio: str, condition: str) -> str:
        periods = self.streaks[ratio]
        return f"; {condition} for {count(periods, 'year' if self.row['is_yearly'] else 'quarter')}" * (periods > 1)

    def solvency(self) -> Reason:
        ratio, regime = self.row["solvency_ratio"], self.regime
        limit, name = (regime.minimum, "minimum") if self.row["under_minimum"] else (regime.watch, "watch level")
        words = f"Solvency ratio{' (proxy)' * (self.row['is_proxy'] is True)} {_percent(ratio, limit)}"
        if self.row["under_watch_level"]:
            words += f", under the {name} of {limit:g}%" + self.lasting("solvency_ratio", f"under {regime.watch:g}%")
        else:
            words += f", against a minimum of {regime.minimum:g}%"
        return words, self.source("solvency_ratio")

    def forecast(self) -> Reason:
        row = self.row
        chance, interval = min(row["breach_probability"], 0.99), f"{_percent(row['low'])} to {_percent(row['high'])}"
        words = f"{chance:.0%} chance of being under the minimum in {label(int(row['target']))}"
        return f"{words} (80% interval {interval})", self.source("solvency_ratio")

    def ratio(self, name: str) -> Reason:
        found = self.ratios[name]
        words = f"{definitions.label(name)} {_percent(found['raw_value'])}{_BASES.get(found['basis'], '')}"
        position, size = int(found["position"]), int(found["size"])
        if size >= 5 and position <= max(1, size / 3):
            suffix = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < position % 100 < 14 else position % 10, "th")
            extreme = "worst" if definitions.better(name) else "highest"
            words += f", {f'{position}{suffix} ' * (position > 1)}{extreme} of {size}"
        return words + (self.lasting(name, f"over {COSTLY}%") if name == "combined_ratio" else ""), self.source(name)

    def silence(self) -> Reason:
        if pd.isna(last := self.row["last_return"]):
            return "Listed, but no return with figures is on file", self.source()
        return (
            f"No return since {label(int(last))}: {count(self.row['returns_overdue'], 'return')} overdue",
            self.source(),
        )

    def triggers(self) -> Iterator[tuple[str, Reason]]:
        row, own = self.row, self.source()
        if row["no_equity"]:
            yield (
                "equity",
                (f"Equity is not positive: {row['equity']:,.0f}", self.source("solvency_ratio", "change_in_equity")),
            )
        if row["under_minimum"]:
            yield "capital_cover", self.solvency()
        if row["likely_breach"] and not row["under_minimum"]:
            yield "breach_probability", self.forecast()
        if row["silent"]:
            yield "missed_returns", self.silence()
        if row["is_quarantined"]:
            yield (
                "faulty_returns",
                (f"Figures for {label(int(row['last_return']))} are quarantined or excluded: see the queries", own),
            )
        if row["under_watch_level"]:
            yield "capital_cover", self.solvency()
        if row["impossible_figures"]:
            words = f"Impossible figures in {row['impossible_returns']} of its last four returns, " + _IMPOSSIBLE
            yield "faulty_returns", (words, own)
        if row["failed_tests"]:
            failed = [name for name, found in self.ratios.items() if found["fails_test"] is True]
            listed = ", ".join(
                f"{definitions.label(name).lower()} {_percent(self.ratios[name]['raw_value'])}" for name in failed
            )
            yield "tests", (f"Fails {count(len(failed), 'absolute test')}: {listed}", self.source(*failed))
        if row["status"] == "watch" and not any(row[name] for name in ACT + WATCH):
            when = label(int(row["remembered_quarter"]))
            yield (
                "memory",
                (
                    f"Kept on watch: {_REMEMBERED[row['remembered_trigger']]} in {when}",
                    own,
                ),
            )
        if row["status"] == "unknown" and row["lacks"] and not row["is_quarantined"]:
            yield "lacks", (f"Cannot be scored on {row['lacks']}: its returns do not give the figures", own)

    def indicator(self, name: str) -> Reason | None:
        if name == "capital_cover":
            return self.solvency() if pd.notna(self.row["solvency_ratio"]) else None
        if name == "breach_probability":
            return self.forecast() if self.row["breach_probability"] >= 0.05 else None
        if name == "missed_returns":
            return f"Missed {count(self.row[name], 'return')} in the last year", self.source()
        if name == "faulty_returns":
            return f"Unresolved errors in {count(self.row[name], 'return')} in the last year", self.source()
        return self.ratio(name) if name in self.ratios else None

    def reasons(self, contributions: dict[str, float]) -> Iterator[Reason]:
        row = self.row
        if row["status"] == "exited":
            presumed = f"Presumed to have exited. {self.silence()[0].partition(':')[0]}"
            yield "Exited, according to the register" if row["exit"] == "register" else presumed, self.source()
            return
        weighed = sorted(
            (name for name in contributions if contributions[name] > 0), key=lambda name: -contributions[name]
        )
        told: set[str] = set()
        for topic, reason in [*self.triggers(), *((name, self.indicator(name)) for name in weighed)]:
            if reason and topic not in told:
                told.add(topic)
                yield reason
        if not told:
            yield "No indicator of concern" if row["score"] < 1 else "No single indicator stands out", self.source()


def explain(table: pd.DataFrame, evidence: Evidence, regime: Regime, settings: Watchlist) -> pd.DataFrame:
    """What set the status comes first, then the indicators by their share of the score."""
    points, panel, ratios = indicator_points(evidence, regime, settings), evidence.panel, evidence.ratios
    shares = pd.concat(
        [
            settings.weights[pillar] * points[names].div(points[names].count(axis=1), axis=0)
            for pillar, names in PILLARS.items()
        ],
        axis=1,
    ).to_dict("index")
    badness = ratios["raw_value"] * ratios["ratio"].map(lambda name: -definitions.better(name) or 1).astype(float)
    by_ratio = badness.groupby(ratios["ratio"])
    latest: dict[str, dict[str, Any]] = {}
    for found in ratios.assign(
        position=by_ratio.rank(ascending=False, method="min"), size=by_ratio.transform("size")
    ).to_dict("records"):
        latest.setdefault(found["insurer"], {})[found["ratio"]] = found
    conditions = {
        "solvency_ratio": panel["solvency_ratio"] < regime.watch,
        "combined_ratio": panel.reindex(columns=["combined_ratio"])["combined_ratio"] > COSTLY,
    }
    streaks = {name: _streaks(panel, holds, evidence.status["is_yearly"]) for name, holds in conditions.items()}
    rows = []
    for row in table.join(evidence.status[evidence.status.columns.difference(table.columns)], on="insurer").to_dict(
        "records"
    ):
        insurer = row["insurer"]
        case = _Case(
            row, latest.get(insurer, {}), {name: each.get(insurer, 0) for name, each in streaks.items()}, regime
        )
        rows += [
            (insurer, position, *reason)
            for position, reason in enumerate(islice(case.reasons(shares[insurer]), MOST), 1)
        ]
    return pd.DataFrame(rows, columns=["insurer", "position", "reason", "source"])
