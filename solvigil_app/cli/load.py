from pathlib import Path

import click

from solvigil.returns.load import Options, load
from solvigil_app.cli.options import FILE, current_home, home_option, say


@click.command("load")
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--layout", default="", metavar="NAME|FILE", help="Where the file keeps its figures.")
@click.option("--basis", type=click.Choice(["ytd", "period", "year"]), help="What quarterly flows cover.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the amounts leave it in doubt.")
@click.option("--periods", type=FILE, help="The period of each row, for a layout with none.")
@click.option("--register", type=FILE, help="Insurers' kinds, aliases and renames, to add to the home's.")
@home_option
def command(
    files: tuple[Path, ...],
    layout: str,
    basis: str | None,
    decimal: str | None,
    periods: Path | None,
    register: Path | None,
) -> None:
    for receipt in load(current_home(), files, Options(layout, basis or "", decimal or "", periods, register)):
        say(receipt)
