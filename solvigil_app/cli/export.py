from pathlib import Path

import click

from solvigil.plan import Market, Request
from solvigil.publication.export import export
from solvigil_app.cli import options


@click.command("export")
@click.argument("table")
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    metavar="FILE",
    help=".csv, .xlsx or .parquet. Default: CSV on standard output.",
)
@options.quarter_option
@options.method_option
@options.line_option
@options.home_option
def command(table: str, output: Path | None, quarter: int | None, method: str | None, line: str | None) -> None:
    market = Market.read(options.current_home())
    if notice := export(market, table, Request(method or "", line or ""), quarter, output):
        options.say(notice.strip())
