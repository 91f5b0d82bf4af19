"""Loading, which is not partitioned: one file may hold any number of quarters."""

import dagster as dg

from dagster_project.resources import Session
from solvigil.plan import Market
from solvigil.publication import results
from solvigil.returns import inbox


class Arrivals(dg.Config):
    files: list[str] = []  # noqa: RUF012  Pydantic copies it.


@dg.asset(group_name="returns", kinds={"parquet"})
def figures(
    context: dg.AssetExecutionContext, config: Arrivals, solvigil: dg.ResourceParam[Session]
) -> dg.MaterializeResult:
    """Every figure as filed, with its file, sheet and cell. Loads the named files from the inbox."""
    receipts = [inbox.take(solvigil.home, name) for name in config.files]
    for receipt in receipts:
        context.log.info(receipt)
    return dg.MaterializeResult(metadata={"receipts": receipts})


def freshness(market: Market) -> dg.AssetCheckResult:
    stale = {result.name: reason for result in results.every(market.home) if (reason := result.staleness(market))}
    summary = f"Stale: {'; '.join(stale)}" if stale else "Every published result matches its inputs."
    return dg.AssetCheckResult(
        passed=not stale, severity=dg.AssetCheckSeverity.WARN, description=summary, metadata=stale
    )


@dg.asset_check(asset=figures)
def results_are_current(solvigil: dg.ResourceParam[Session]) -> dg.AssetCheckResult:
    """Fails while a resubmission, a decision or a setting has left a published result stale."""
    return freshness(solvigil.market)
