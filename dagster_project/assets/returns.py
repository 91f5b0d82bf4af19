"""Loading, which is not partitioned: one file may hold any number of quarters."""

from collections.abc import Iterator

import dagster as dg

from dagster_project.resources import Session
from solvigil import UserError
from solvigil.home.folder import Home
from solvigil.plan import Market
from solvigil.publication import results
from solvigil.returns import inbox, ledger

CHECKS = {
    "inbox_is_clear": "Fails while a file that the inbox refused lies in inbox/refused/.",
    "inputs_are_readable": "Fails while a mistake in the settings or in a table that analysts edit stops every run.",
    "results_are_current": "Warns while a resubmission, a decision or a setting has left a published result stale.",
}


class Arrivals(dg.Config):
    files: list[str] = []  # noqa: RUF012  Pydantic copies it.


@dg.asset(group_name="returns", kinds={"parquet"})
def figures(
    context: dg.AssetExecutionContext, config: Arrivals, solvigil: dg.ResourceParam[Session]
) -> dg.MaterializeResult:
    """Every figure as filed, with its file, sheet and cell. Loads the named files from the inbox."""
    receipts, refused = [], {}
    for name in config.files:
        try:
            receipts.append(inbox.take(solvigil.home, name))
            context.log.info(receipts[-1])
        except inbox.Refused as reason:
            refused[name] = str(reason)
    if refused:
        context.instance.add_run_tags(context.run.run_id, {"refused": ", ".join(refused)})
        raise dg.Failure(_refused(refused), dict(refused))
    return dg.MaterializeResult(metadata={"receipts": receipts})


def _refused(reasons: dict[str, str]) -> str:
    return "\n".join(f"Refused {name}: {reason}" for name, reason in reasons.items())


def health(home: Home) -> Iterator[dg.AssetCheckResult]:
    """The home's checks. The sensor reports each as soon as it changes."""
    refused = inbox.refusals(home)
    yield _result("inbox_is_clear", _refused(refused), refused)
    try:
        stale = stale_results(home)
    except UserError as fault:
        yield _result("inputs_are_readable", str(fault), {"fault": str(fault)})
        yield _result("results_are_current", f"Nothing can be renewed: {fault}", {}, dg.AssetCheckSeverity.WARN)
        return
    yield _result("inputs_are_readable", "", {})
    summary = f"Stale: {'; '.join(stale)}" if stale else ""
    yield _result("results_are_current", summary, stale, dg.AssetCheckSeverity.WARN)


def stale_results(home: Home) -> dict[str, str]:
    if not ledger.standing(ledger.read(home)):
        return {}
    market = Market.read(home)
    return {result.name: reason for result in results.every(home) if (reason := result.staleness(market))}


def _result(
    name: str, fault: str, details: dict[str, str], severity: dg.AssetCheckSeverity = dg.AssetCheckSeverity.ERROR
) -> dg.AssetCheckResult:
    description = fault or "All is well."
    return dg.AssetCheckResult(
        passed=not fault,
        asset_key=figures.key,
        check_name=name,
        severity=severity,
        description=description,
        metadata=details,
    )


@dg.multi_asset_check(
    specs=[dg.AssetCheckSpec(name, asset=figures, description=meaning) for name, meaning in CHECKS.items()],
    can_subset=True,
)
def home_checks(
    context: dg.AssetCheckExecutionContext, solvigil: dg.ResourceParam[Session]
) -> Iterator[dg.AssetCheckResult]:
    selected = {key.name for key in context.selected_asset_check_keys}
    yield from (result for result in health(solvigil.home) if result.check_name in selected)
