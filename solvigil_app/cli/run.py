from typing import Any

import click

from solvigil import UserError
from solvigil.plan import Market, Plan
from solvigil.publication import results
from solvigil.returns.decisions import STATUSES
from solvigil_app import runs
from solvigil_app.cli import options
from solvigil_app.cli.options import say


@click.command("run")
@click.option(
    "--from", "start", callback=options.parse_quarter, metavar="2018Q1", help="Run every quarter from this one on."
)
@click.option("--force", is_flag=True, help="Launch the job even if the published result is up to date.")
@options.quarter_option
@options.method_option
@options.line_option
@options.regime_option
@options.seed_option
@options.home_option
def command(start: int | None, force: bool, quarter: int | None, **choices: Any) -> None:
    market = Market.read(options.current_home())
    plans = runs.plans(market, runs.request(market.home, **choices), quarter, start)
    due = runs.publish(market, plans, force)
    for plan in plans:
        _report(plan, "published" if plan in due else "already up to date", with_remarks=plan is plans[-1])


def _report(plan: Plan, state: str, with_remarks: bool) -> None:
    result = results.find(plan)
    if result is None:
        raise UserError(f"The returns for {plan.period} were withdrawn while it ran, so nothing was published.")
    if result["edition"] != plan.key:
        state = "its inputs changed while it ran, so a newer result stands"
    counts = ", ".join(f"{result['statuses'][name]} {name}" for name in STATUSES if name in result["statuses"])
    say(f"{result.name}{' (simulated)' if plan.simulated else ''}: {state}. {counts}".strip())
    if with_remarks:
        for remark in result["remarks"]:
            say(f"  {remark}")
    click.echo(result.report)
