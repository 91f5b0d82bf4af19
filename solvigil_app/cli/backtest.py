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

_HEADLINES = """
    with cells as (
        select population, ranking, metric,
            printf(if(metric like 'share%', '%.0f%% (%.0f to %.0f)', '%.2f (%.2f to %.2f)'), value, low, high) as cell
        from {scores}
    )
    pivot cells on metric in ('auc', 'share_listed', 'share_caught', 'brier_skill') using first(cell)
    group by population, ranking order by population, ranking not like 'watchlist%', ranking
"""


@click.command("backtest")
@click.option("--events", type=options.FILE, help="Failures (insurer, date, event), in place of the home's events.csv.")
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
    click.echo(result.report)


def _print_scores(result: results.Result) -> None:
    connection = database.connect()
    for name in [name for name in ("backtest_scores", "reserve_scores") if name in result["tables"]]:
        scores = database.parquet(result.table(name))
        table = connection.sql(f"pivot {scores} on model using round(first(value), 3) group by metric order by metric")
        click.echo(table.df().rename(columns={"metric": name}).to_string(index=False, na_rep=""))
    if "failure_scores" in result["tables"]:
        table = connection.sql(_HEADLINES.format(scores=database.parquet(result.table("failure_scores"))))
        click.echo(table.df().fillna("").to_string(index=False))
    if "warning_scores" in result["tables"]:
        scores = database.parquet(result.table("warning_scores"))
        table = connection.sql(f"select * exclude (as_of, method, line) from {scores}")
        numbers = table.df().set_index("ranking").astype(float).round(1)
        click.echo(numbers.T.to_string(na_rep="", float_format="{:g}".format))
