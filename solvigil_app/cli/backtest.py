from pathlib import Path
from typing import Any

import click

import solvigil_app
from solvigil import UserError
from solvigil.config import quarters
from solvigil.home import database
from solvigil.plan import Market
from solvigil.publication import results
from solvigil.returns.decisions import read_events
from solvigil_app import runs
from solvigil_app.cli import options


@click.command("backtest")
@click.option("--events", type=options.FILE, help="Failures and the like (insurer, date, event), to score warnings on.")
@click.option("--from", "start", callback=options.parse_quarter, metavar="2023Q1", help="The first origin to score.")
@options.quarter_option
@options.line_option
@options.regime_option
@options.seed_option
@options.home_option
def command(events: Path | None, start: int | None, quarter: int | None, **choices: Any) -> None:
    market = Market.read(options.current_home())
    (plan,) = runs.plans(market, runs.request(market.home, "supervisory", **choices), quarter)
    if events and not read_events(events):
        raise UserError(f"{events} lists no events. Add rows under its header.")
    config = {"events": str(events.resolve()) if events else "", "start": quarters.label(start) if start else ""}
    solvigil_app.launch.backtest(plan, config)
    result = results.find(plan, results.BACKTEST)
    assert result
    options.say(f"{result.name}{' (simulated)' if plan.simulated else ''}: published.")
    for remark in result["remarks"]:
        options.say(remark)
    _print_scores(result)


def _print_scores(result: results.Result) -> None:
    connection = database.connect()
    if "backtest_scores" in result["tables"]:
        scores = database.parquet(result.table("backtest_scores"))
        table = connection.sql(f"pivot {scores} on model using round(first(value), 3) group by metric order by metric")
        click.echo(table.df().to_string(index=False, na_rep=""))
    if "warning_scores" in result["tables"]:
        scores = database.parquet(result.table("warning_scores"))
        table = connection.sql(f"select * exclude (as_of, method, line) from {scores}")
        click.echo(table.df().set_index("ranking").T.round(1).to_string(na_rep=""))
