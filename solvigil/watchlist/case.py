"""All that is known of one insurer, as statements that each carry their own period and cells."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from solvigil.config import definitions
from solvigil.config.regimes import Regime
from solvigil.watchlist.signals import ratio_of
from solvigil.watchlist.wording import count, ordinal, percent, period

Row = dict[str, Any]

COSTLY = 105  # the top of the combined ratio's usual range


class Reason(NamedTuple):
    words: str
    quarter: float | None  # of the figures that it rests on
    source: str


def cite(sources: Iterable[Any]) -> str:
    cells = (cell for source in sources if isinstance(source, str) for cell in source.split("; "))
    return "; ".join(dict.fromkeys(cells))


@dataclass(frozen=True)
class Case:
    row: Row  # its row in the list
    ratios: dict[str, Row]
    signals: list[Row]  # by their share of the score, the largest first
    findings: list[Row]
    streaks: dict[str, int]
    regime: Regime
    others_are_in_breach: bool  # and this one is not, so that it was placed without them

    def cells(self, *ratios: str) -> str:
        return cite(self.ratios[name]["source"] for name in ratios if name in self.ratios)

    def about_return(self, words: str) -> Reason:
        """For what the latest return as a whole shows: when it was, or what it lacks."""
        return Reason(words, self.row["last_return"], self.row["source"])

    def about_findings(self, words: str, findings: list[Row]) -> Reason:
        if not findings:
            return self.about_return(words)
        latest = max(finding["quarter"] for finding in findings)
        return Reason(words, latest, cite(finding["source"] for finding in findings))

    def _lasting(self, ratio: str, limit: str) -> str:
        unit = {1: "quarter", 4: "year"}.get(self.row["quarters_apart"], "return")
        return f"; {limit} for {count(self.streaks[ratio], unit)}" if self.streaks[ratio] > 1 else ""

    def _breach(self, words: str, quarter: float, source: str) -> Reason:
        if self.row["has_wrong_unit"]:
            words += ", in whichever unit it was filed"
        if quarter < self.row["quarter"]:
            words += "; no later usable figures disprove it"
        return Reason(words, quarter, source)

    def no_equity(self) -> Reason:
        quarter = self.row["equity_quarter"]
        words = f"Equity is not positive: {self.row['equity']:,.0f} in {period(quarter)}"
        return self._breach(words, quarter, self.row["equity_source"])

    def solvency(self) -> Reason:
        row, regime = self.row, self.regime
        ratio, quarter = row["solvency_ratio"], row["capital_quarter"]
        if pd.isna(ratio):
            words = f"Available capital is negative: {row['available_capital']:,.0f} in {period(quarter)}"
            return self._breach(words, quarter, row["capital_source"])
        if row["under_minimum"]:
            words = f"{percent(ratio, regime.minimum)}, under the minimum of {regime.minimum:g}%"
        elif round(ratio, 9) < regime.watch:
            words = f"{percent(ratio, regime.watch)}, under the watch level of {regime.watch:g}%"
        else:
            words = f"{percent(ratio)}, against a minimum of {regime.minimum:g}%"
        name = "Solvency ratio (proxy)" if row["is_proxy"] is True else "Solvency ratio"
        words = f"{name} {words}, in {period(quarter)}"
        if pd.notna(row["proxy_premium"]):
            words += f", on the premium of {row['proxy_premium']}"
        is_usable = self.ratios.get("solvency_ratio", {}).get("quarter") == quarter
        if is_usable:
            words += self._lasting("solvency_ratio", f"under {regime.watch:g}%")
        source = self.cells("solvency_ratio") if is_usable else row["capital_source"]
        return self._breach(words, quarter, source) if row["under_minimum"] else Reason(words, quarter, source)

    def other_business(self) -> Reason:
        row, quarter = self.row, self.row["other_breach_quarter"]
        fault = "has no positive equity" if row["other_has_no_equity"] else "is under the minimum"
        words = f"Its {row['other_sector'].replace('_', ' ')} business {fault}, in {period(quarter)}"
        return Reason(words, quarter, row["other_breach_source"])

    def loss(self) -> Reason:
        row = self.row
        words = (
            f"Lost {-row['twelve_month_profit']:,.0f} in the twelve months to {period(row['capital_quarter'])}, "
            f"more than the {row['surplus']:,.0f} that it holds above the minimum"
        )
        source = self.cells("return_on_equity", "return_on_assets", "solvency_ratio")
        return Reason(words, row["capital_quarter"], source)

    def forecast(self) -> Reason:
        row = self.row
        words = (
            f"{min(row['breach_probability'], 0.99):.0%} chance of being under the minimum in {period(row['target'])} "
            f"(80% interval {percent(row['low'])} to {percent(row['high'])})"
        )
        return Reason(words, row["capital_quarter"], self.cells("solvency_ratio"))

    def lateness(self) -> Reason:
        if pd.isna(last := self.row["last_return"]):
            return self.about_return("Listed, but no return with figures is on file")
        words = f"No return since {period(last)}: {count(self.row['returns_overdue'], 'return')} overdue"
        return self.about_return(f"{words}, and no exit in the register" if self.row["is_silent"] else words)

    def quarantine(self) -> Reason:
        last = self.row["last_return"]
        findings = [
            each
            for each in self.findings
            if each["quarter"] == last and (each["is_quarantined"] or each["decision"] == "exclude")
        ]
        return self.about_findings(f"Figures for {period(last)} are quarantined or excluded: see the queries", findings)

    def impossible_figures(self) -> Reason:
        findings, returns = [each for each in self.findings if each["is_impossible"]], self.row["impossible_returns"]
        recent = sorted({each["quarter"] for each in findings}, reverse=True)[:returns]
        words = (
            f"Impossible figures, such as negative premium or claims without premium, in {returns} of its last four "
            f"returns: {', '.join(map(period, reversed(recent)))}"
        )
        return self.about_findings(words, [each for each in findings if each["quarter"] in recent])

    def failed_tests(self) -> Reason:
        failed = {
            name: found for name, found in self.ratios.items() if found["fails_test"] and not found["most_fail_test"]
        }
        results = [
            f"{definitions.label(name).lower()} "
            + ("with no equity" if pd.isna(found["raw_value"]) else percent(found["raw_value"]))
            for name, found in failed.items()
        ]
        latest = max((found["quarter"] for found in failed.values()), default=None)
        words = f"Fails {count(len(failed), 'absolute test')}: {', '.join(results)}"
        return Reason(words, latest, self.cells(*failed))

    def _ratio(self, signal: Row) -> Reason | None:
        name = ratio_of(signal["signal"])
        found = self.ratios.get(name)
        if found is None or pd.isna(found["raw_value"]):
            return None
        if definitions.RATIOS[name]["uses_flows"] == "false":
            when = f"in {period(found['quarter'])}"
        elif found["is_annualised"]:
            when = f"for the year to date, annualised, in {period(found['quarter'])}"
        else:
            when = f"over twelve months to {period(found['quarter'])}"
        words = f"{definitions.label(name)} {percent(found['raw_value'])} {when}"
        position, size = int(signal["position"]), int(signal["size"])
        if size >= 5 and position <= size / 3:
            words += f", worst of {size}" if position == 1 else f", {ordinal(position)} worst of {size}"
            if self.others_are_in_breach:
                words += " not in breach"
        if name == "combined_ratio":
            words += self._lasting(name, f"over {COSTLY}%")
        return Reason(words, found["quarter"], found["source"])

    def signal(self, signal: Row) -> Reason | None:
        last_year = [each for each in self.findings if each["quarter"] > self.row["quarter"] - 4]
        match signal["signal"]:
            case "capital_cover":
                return self.solvency()
            case "breach_probability":
                return self.forecast() if self.row["breach_probability"] >= 0.05 else None
            case "missed_returns":
                gaps = [each for each in last_year if each["rule"] == "missing_return"]
                return self.about_findings(f"Missed {count(signal['value'], 'return')} in the last year", gaps)
            case "faulty_returns":
                errors = [each for each in last_year if each["severity"] == "error" and pd.isna(each["decision"])]
                words = f"Unresolved errors in {count(signal['value'], 'return')} in the last year"
                return self.about_findings(words, errors)
        return self._ratio(signal)

    def about_signals(self, words: str) -> Reason:
        """For a statement on the score as a whole."""
        source = self.cells(*(ratio_of(each["signal"]) for each in self.signals))
        return Reason(words, self.row["figures_quarter"], source) if source else self.about_return(words)
