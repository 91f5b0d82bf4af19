"""Each insurer's three main reasons. The rule that listed it comes first, then the signals behind its score."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

import pandas as pd

from solvigil.plan import Plan
from solvigil.watchlist import flags
from solvigil.watchlist.case import COSTLY, Case, Reason, Row
from solvigil.watchlist.evidence import Evidence, Particulars
from solvigil.watchlist.wording import period

MOST = 3

# Each rule in a few words, for the committee.
RULE_NAMES = {
    "under_minimum": "under the minimum",
    "no_equity": "equity not positive",
    "likely_breach": "likely to breach the minimum",
    "silent": "a year past due",
    "overdue": "a return overdue",
    "other_business_in_breach": "its other business is in breach",
    "under_watch_level": "under the watch level",
    "loss_exceeds_surplus": "a year's loss exceeds its surplus",
    "short_reserves": "reserves look short by more than its surplus",
    "failed_tests": "fails several absolute tests",
    "impossible_figures": "repeatedly impossible figures",
    "worst_scores": "among the worst scores",
    "weak_assets": "its assets are too illiquid",
    "recent_breach": "recently in breach",
}

# A rule's topic and its statement. A signal on a topic that a rule has covered is not told again.
_STATEMENTS: dict[str, tuple[str, Callable[[Case], Reason | None]]] = {
    "under_minimum": ("capital_cover", Case.solvency),
    "no_equity": ("equity_to_assets", Case.no_equity),
    "likely_breach": ("breach_probability", Case.forecast),
    "overdue": ("missed_returns", Case.lateness),
    "other_business_in_breach": ("other_business", Case.other_business),
    "under_watch_level": ("capital_cover", Case.solvency),
    "loss_exceeds_surplus": ("loss", Case.loss),
    "short_reserves": ("reserve_deficiency", Case.short_reserves),
    "failed_tests": ("tests", Case.failed_tests),
    "impossible_figures": ("faulty_returns", Case.impossible_figures),
    "weak_assets": ("illiquid_assets_to_equity", flags.weak_assets),
}
_TOPICS = {"capital_to_liabilities": "equity_to_assets"}


def _held(case: Case) -> Reason:
    row, rule = case.row, case.row["rule"]
    until = "until it files a whole, usable return"
    if pd.isna(rule):
        return Reason(f"Stays unknown {until}", None, "the previous watchlist")
    if rule in ("under_minimum", "no_equity", "recent_breach"):
        words = f"In breach in {period(row['last_breach'])}, and stays listed {until}"
        return case.about_capital(words, row["last_breach"], row["last_breach_source"])
    words = f"Stays listed {until}: {RULE_NAMES[rule]} in {period(row['rule_quarter'])}"
    return Reason(words, row["rule_quarter"], f"the watchlist of {period(row['rule_quarter'])}")


def _worst_score(case: Case) -> tuple[str, Reason]:
    words = f"Among the worst scores, at {case.row['score']:.0f}"
    for signal in case.signals:
        if signal["is_alarming"] and (found := case.signal(signal)):
            return signal["signal"], found._replace(words=f"{words}: {found.words[0].lower()}{found.words[1:]}")
    return "score", case.about_signals(words)


def _statements(case: Case) -> Iterator[tuple[str, Reason | None]]:
    row = case.row
    if row["is_held"]:
        yield "held", _held(case)
    elif row["rule"] == "worst_scores":
        yield _worst_score(case)
    elif row["rule"] == "recent_breach":
        words = f"Kept on watch: in breach in {period(row['last_breach'])}"
        yield "memory", case.about_capital(words, row["last_breach"], row["last_breach_source"])
    for rule, (topic, statement) in _STATEMENTS.items():
        if row[rule]:
            yield topic, statement(case)
    if row["is_quarantined"]:
        yield "faulty_returns", case.quarantine()
    elif row["status"] == "unknown" and row["lacks"]:
        words = f"Cannot be scored on {row['lacks']}: its recent returns lack the figures"
        yield "lacks", Reason(words, row["last_return"], "not in the files loaded")
    yield "tests", flags.own_tests(case)
    yield "paid_claims", flags.claims_run_down(case)
    for signal in case.signals:
        if signal["points"] > 0:
            name: str = signal["signal"]
            yield _TOPICS.get(name, name), case.signal(signal)


def _reasons(case: Case) -> Iterator[Reason]:
    if case.row["status"] == "exited":
        yield Reason("Exited, according to the register", None, "register.csv")
        return
    told = set()
    for topic, reason in _statements(case):
        if reason and topic not in told:
            told.add(topic)
            yield reason
    if not told:
        yield case.about_signals("No indicator of concern")


def _streaks(panel: pd.DataFrame, ratio: str, holds: Callable[[pd.Series], pd.Series], apart: pd.Series) -> pd.Series:
    """For how many returns in a row, up to the latest that gives the ratio, a condition has held."""
    rows = panel.reindex(columns=["insurer", "quarter", ratio]).dropna()
    gap = rows.groupby("insurer")["quarter"].shift(-1).sub(rows["quarter"]).fillna(0)
    unbroken = holds(rows[ratio]) & (gap <= rows["insurer"].map(apart).astype(float))
    return unbroken[::-1].groupby(rows["insurer"]).cumprod().groupby(rows["insurer"]).sum()


def _by_insurer(table: pd.DataFrame) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in table.astype(object).to_dict("records"):  # Arrow's text is slow to read a value at a time
        grouped[row["insurer"]].append(row)
    return grouped


def explain(
    table: pd.DataFrame, signals: pd.DataFrame, evidence: Evidence, particulars: Particulars, plan: Plan
) -> pd.DataFrame:
    regime, apart = plan.regime, table.set_index("insurer")["quarters_apart"]
    streaks = {
        "solvency_ratio": _streaks(evidence.panel, "solvency_ratio", lambda ratio: ratio < regime.watch, apart),
        "combined_ratio": _streaks(evidence.panel, "combined_ratio", lambda ratio: ratio > COSTLY, apart),
    }
    latest, queried = particulars.latest, particulars.findings
    ratios = _by_insurer(latest.assign(**latest[["fails_test", "most_fail_test"]].eq(True)))
    weighed = _by_insurer(signals.sort_values("share_of_score", ascending=False, kind="stable"))
    findings = _by_insurer(queried[queried["line"].isin([plan.line, "total"])])
    has_breaches = table.loc[table["is_active"], "breach_quarter"].notna().any()
    rows = []
    for row in table.to_dict("records"):
        insurer = row["insurer"]
        own_ratios = {found["ratio"]: found for found in ratios[insurer]}
        own_streaks = {name: lengths.get(insurer, 0) for name, lengths in streaks.items()}
        others_are_in_breach = has_breaches and pd.isna(row["breach_quarter"])
        case = Case(row, own_ratios, weighed[insurer], findings[insurer], own_streaks, plan, others_are_in_breach)
        for position, reason in enumerate(islice(_reasons(case), MOST), 1):
            when = None if pd.isna(reason.quarter) else period(reason.quarter)
            rows.append((insurer, position, reason.words, reason.source, when, list(reason.quarters)))
    columns = ["insurer", "position", "reason", "source", "period", "quarters"]
    return pd.DataFrame(rows, columns=columns).astype({"period": "str"})
