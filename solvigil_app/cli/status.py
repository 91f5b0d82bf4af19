import click

from solvigil.config import quarters
from solvigil.plan import Market
from solvigil.publication import recovery, results
from solvigil.returns import ledger
from solvigil_app.cli.options import current_home, home_option


@click.command("status")
@home_option
def command() -> None:
    home = current_home().require()
    if home.is_writable:
        recovery.settle(home)
    loads = ledger.read(home)
    for load in loads:
        span = f"{quarters.label(load.quarters[0])} to {quarters.label(load.quarters[-1])}"
        state = " (withdrawn)" if load.withdrawn_at else ""
        click.echo(f"Load {load.number}: {load.file}, {span}, {load.figures:,} figures{state}")
    market = Market.read(home) if ledger.standing(loads) else None
    for result in results.every(home):
        stale = result.staleness(market) if market else "its returns are withdrawn"
        if result.missing:
            click.echo(f"{result.name}: {result.missing[0]} is missing. Rebuild it with {result.command}.")
            continue
        click.echo(f"{result.name}: stale, as {stale}" if stale else f"{result.name}: up to date")
        click.echo(f"  {result.report if result.report.exists() else result.folder}")
