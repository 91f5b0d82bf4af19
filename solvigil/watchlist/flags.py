"""Reasons that a score would hide: weak assets, claims paid far above those incurred, and a home's own tests."""

import pandas as pd

from solvigil.config import definitions
from solvigil.watchlist.case import Case, Reason
from solvigil.watchlist.wording import percent, period

# Paid claims are told where they are this multiple of incurred claims, and this many points of premium above them.
RUN_DOWN_MULTIPLE, RUN_DOWN_POINTS = 1.5, 10


def _value(case: Case, ratio: str) -> float:
    return case.ratios.get(ratio, {}).get("raw_value", float("nan"))


def weak_assets(case: Case) -> Reason | None:
    illiquid, owed = _value(case, "illiquid_assets_to_equity"), _value(case, "liabilities_to_liquid_assets")
    if pd.isna(illiquid):
        return None
    words = f"Illiquid assets are {percent(illiquid)} of equity"
    if pd.notna(owed):
        words += f", and liabilities {percent(owed)} of liquid assets,"
    words += f" in {period(case.ratios['illiquid_assets_to_equity']['quarter'])}"
    return case.about_ratios(words, "illiquid_assets_to_equity", "liabilities_to_liquid_assets")


def claims_run_down(case: Case) -> Reason | None:
    """Paying far more than is incurred means that provisions are falling, which may be run-off or their release."""
    paid, incurred = _value(case, "claims_paid_ratio"), _value(case, "loss_ratio")
    if not (paid > 0 and paid >= RUN_DOWN_MULTIPLE * incurred and paid - incurred >= RUN_DOWN_POINTS):
        return None
    on_paid, on_incurred = case.ratios["claims_paid_ratio"], case.ratios["loss_ratio"]
    if any(on_paid[column] != on_incurred[column] for column in ("quarter", "is_annualised")):
        return None
    when = "in the year to date at" if on_paid["is_annualised"] else "over twelve months to"
    if incurred > 0:
        words = f"Paid {percent(100 * paid / incurred)} of its incurred claims"
    else:
        words = f"Paid claims of {percent(paid)} of premium, yet incurred none"
    words += f" {when} {period(on_paid['quarter'])}, which may flatter its combined ratio"
    words += f" by {paid - incurred:,.0f} points"
    return case.about_ratios(words, "claims_paid_ratio", "loss_ratio")


def own_tests(case: Case) -> Reason | None:
    """One failure is enough to be told, since somebody here asked for the test."""
    failed = [name for name in case.plan.settings.own_tests if case.ratios.get(name, {}).get("fails_test")]
    results = []
    for name in failed:
        found = case.ratios[name]
        if pd.isna(value := found["raw_value"]):
            result = "with no equity"
        elif value < found["test_low"]:
            result = f"{_beside(value, found['test_low'])}, under {found['test_low']:g}%"
        else:
            result = f"{_beside(value, found['test_high'])}, over {found['test_high']:g}%"
        results.append(f"{definitions.label(name).lower()} {result}, in {period(found['quarter'])}")
    if not results:
        return None
    return case.about_ratios(
        f"Fails {'a test' if len(failed) == 1 else 'tests'} set here: {'; '.join(results)}", *failed
    )


def _beside(value: float, limit: float) -> str:
    """With enough decimals to tell it from its limit."""
    decimals = next((places for places in range(1, 4) if round(value, places) != limit), 4)
    return f"{value:,.{decimals}f}%"
