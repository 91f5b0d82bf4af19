"""All that is known of one insurer, as statements that each carry their own period and cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.watchlist import reserves
from solvigil.watchlist.signals import ratio_of
from solvigil.watchlist.wording import count, money, ordinal, percent, period

Row = dict[str, Any]

COSTLY = 105  # the top of the combined ratio's usual range
_CELL = re.compile(r"(.+?![^!;]*|.+)(?:; |$)")  # a file's name may have a semicolon in it too


class Reason(NamedTuple):
    words: str
    quarter: float | None  # of the latest figures that it rests on
    source: str
    quarters: tuple[int, ...] = ()  # of all the figures in those cells


def cite(sources: Iterable[Any]) -> str:
    cells = (cell for source in sources if isinstance(source, str) for cell in _CELL.findall(source))
    return "; ".join(dict.fromkeys(cells))


def about_cells(words: str, quarter: float, source: str) -> Reason:
    """For a statement on figures of one period."""
    return Reason(words, quarter, source, () if pd.isna(quarter) else (int(quarter),))


def about_findings(words: str, findings: list[Row]) -> Reason:
    quarters = sorted({finding["quarter"] for finding in findings})
    source = cite(finding["source"] for finding in findings) or "the queries"
    return Reason(words, max(quarters, default=None), source, tuple(quarters))


def periods(findings: list[Row]) -> str:
    return ", ".join(map(period, sorted({finding["quarter"] for finding in findings})))


@dataclass(frozen=True)
class Case:
    row: Row  # its row in the list
    ratios: dict[str, Row]
    signals: list[Row]  # by their share of the score, the largest first
    findings: list[Row]  # on the line that is ranked, and on the whole company
    streaks: dict[str, int]
    plan: Plan
    others_are_in_breach: bool  # and this one is not, so that it was placed without them

    def about_ratios(self, words: str, *names: str) -> Reason:
        found = [self.ratios[name] for name in names if isinstance(self.ratios.get(name, {}).get("source"), str)]
        quarters = sorted({int(quarter) for each in found for quarter in each["source_quarters"]})
        source = cite(each["source"] for each in found) or "no usable figures"
        return Reason(words, max((each["quarter"] for each in found), default=None), source, tuple(quarters))

    def about_capital(self, words: str, quarter: float, source: str) -> Reason:
        """A proxy also rests on the premium of the last year end."""
        reach = 4 if self.plan.regime.proxy else 0
        return Reason(words, quarter, source, tuple(range(int(quarter) - reach, int(quarter) + 1)))

    def _lasting(self, ratio: str, limit: str) -> str:
        unit = {1: "quarter", 4: "year"}.get(self.row["quarters_apart"], "return")
        return f"; {limit} for {count(self.streaks[ratio], unit)}" if self.streaks[ratio] > 1 else ""

    def _breach(self, reason: Reason) -> Reason:
        words = reason.words
        if self.row["has_wrong_unit"]:
            words += ", in whichever unit it was filed"
        if reason.quarter < self.row["quarter"]:
            words += "; no later usable figures disprove it"
        return reason._replace(words=words)

    def no_equity(self) -> Reason:
        quarter = self.row["equity_quarter"]
        words = f"Equity is not positive: {money(self.row['equity'], self.plan.currency)} in {period(quarter)}"
        return self._breach(about_cells(words, quarter, self.row["equity_source"]))

    def solvency(self) -> Reason:
        row, regime = self.row, self.plan.regime
        ratio, quarter = row["solvency_ratio"], row["capital_quarter"]
        if pd.isna(ratio):
            available = money(row["available_capital"], self.plan.currency)
            words = f"Available capital is negative: {available} in {period(quarter)}"
            return self._breach(self.about_capital(words, quarter, row["capital_source"]))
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
        if self.ratios.get("solvency_ratio", {}).get("quarter") == quarter:
            words += self._lasting("solvency_ratio", f"under {regime.watch:g}%")
            reason = self.about_ratios(words, "solvency_ratio")
        else:
            reason = self.about_capital(words, quarter, row["capital_source"])
        return self._breach(reason) if row["under_minimum"] else reason

    def other_business(self) -> Reason:
        row, quarter = self.row, self.row["other_breach_quarter"]
        fault = "has no positive equity" if row["other_has_no_equity"] else "is under the minimum"
        words = f"Its {row['other_sector'].replace('_', ' ')} business {fault}, in {period(quarter)}"
        return self.about_capital(words, quarter, row["other_breach_source"])

    def loss(self) -> Reason:
        row = self.row
        lost, surplus = (
            money(-row["twelve_month_profit"], self.plan.currency),
            money(row["surplus"], self.plan.currency),
        )
        words = (
            f"Lost {lost} in the twelve months to {period(row['capital_quarter'])}, "
            f"more than the {surplus} that it holds above the minimum"
        )
        returns = [name for name in ("return_on_equity", "return_on_assets") if name in self.ratios]
        return self.about_ratios(words, *returns[:1], "solvency_ratio")

    def forecast(self) -> Reason:
        row = self.row
        words = (
            f"{min(row['breach_probability'], 0.99):.0%} chance of being under the minimum in {period(row['target'])} "
            f"(80% interval {percent(row['low'])} to {percent(row['high'])}), "
            f"from a solvency ratio of {percent(row['solvency_ratio'])} in {period(row['capital_quarter'])}"
        )
        return self.about_ratios(words, "solvency_ratio")

    def deficiency(self) -> Reason:
        words = reserves.deficiency_words(self.row, self.plan.currency)
        return about_cells(words, self.row["reserves_quarter"], self.row["reserves_source"])

    def short_reserves(self) -> Reason:
        row, short = self.row, self.deficiency()
        if row["solvency_ratio_after"] < self.plan.regime.minimum:
            cushion, capital = "it holds above the minimum", self.solvency()
        else:
            cushion, capital = "its equity", about_cells("", row["equity_quarter"], row["equity_source"])
        words, quarters = f"{short.words}. That is more than {cushion}", {*short.quarters, *capital.quarters}
        return Reason(words, max(quarters), cite([short.source, capital.source]), tuple(sorted(quarters)))

    def strengthening(self) -> Reason:
        words = reserves.warning_words(self.row, self.plan.currency)
        return about_cells(words, self.row["reserves_quarter"], self.row["reserves_source"])

    def lateness(self) -> Reason:
        unfiled = [each for each in self.findings if each["rule"] in ("never_filed", "stopped_filing")]
        if pd.isna(last := self.row["last_return"]):
            return about_findings("Listed, but no return with figures is on file", unfiled)
        words = f"No return since {period(last)}: {count(self.row['returns_overdue'], 'return')} overdue"
        return about_findings(f"{words}, and no exit in the register" if self.row["is_silent"] else words, unfiled)

    def quarantine(self) -> Reason:
        last = self.row["last_return"]
        findings = [
            each
            for each in self.findings
            if each["quarter"] == last and (each["is_quarantined"] or each["decision"] == "exclude")
        ]
        return about_findings(f"Figures for {period(last)} are quarantined or excluded: see the queries", findings)

    def impossible_figures(self) -> Reason:
        findings = [each for each in self.findings if each["is_impossible"] and each["line"] == self.plan.line]
        returns = self.row["impossible_returns"]
        recent = sorted({each["quarter"] for each in findings}, reverse=True)[:returns]
        findings = [each for each in findings if each["quarter"] in recent]
        faults = ", ".join(sorted({each["rule"].replace("_", " ") for each in findings}))
        words = f"Impossible figures ({faults}) in {returns} of its last four returns: {periods(findings)}"
        return about_findings(words, findings)

    def failed_tests(self) -> Reason:
        failed = {
            name: found for name, found in self.ratios.items() if found["fails_test"] and not found["most_fail_test"]
        }
        results = [
            f"{definitions.label(name).lower()} "
            + ("with no equity" if pd.isna(found["raw_value"]) else percent(found["raw_value"]))
            + ("" if found["quarter"] == self.row["quarter"] else f" in {period(found['quarter'])}")
            for name, found in failed.items()
        ]
        words = f"Fails {count(len(failed), 'absolute test')}: {', '.join(results)}"
        return self.about_ratios(words, *failed)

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
        return self.about_ratios(words, name)

    def signal(self, signal: Row) -> Reason | None:
        last_year = [each for each in self.findings if each["quarter"] > self.row["quarter"] - 4]
        match signal["signal"]:
            case "capital_cover":
                return self.solvency()
            case "breach_probability":
                return self.forecast() if self.row["breach_probability"] >= 0.05 else None
            case "reserve_deficiency":
                return self.deficiency()
            case "strengthening_probability":
                return self.strengthening()
            case "missed_returns":
                gaps = [each for each in last_year if each["rule"] in ("missing_return", "stopped_filing")]
                words = f"Missed {count(signal['value'], 'return')} in the last year: {periods(gaps)}"
                return about_findings(words, gaps) if gaps else None
            case "faulty_returns":
                errors = [each for each in last_year if each["severity"] == "error" and pd.isna(each["decision"])]
                words = f"Unresolved errors in {count(signal['value'], 'return')} in the last year: {periods(errors)}"
                return about_findings(words, errors)
        return self._ratio(signal)

    def about_signals(self, words: str) -> Reason:
        """For a statement on the score as a whole."""
        return self.about_ratios(words, *(ratio_of(each["signal"]) for each in self.signals))
