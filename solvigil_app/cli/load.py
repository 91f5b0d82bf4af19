from pathlib import Path
from typing import Any

import click

from solvigil.returns.load import dry_run, load
from solvigil.returns.options import BASES, SUMS_ARE, TRIANGLE_FORMS, Options
from solvigil_app.cli.options import FILE, current_home, home_option, say


@click.command("load")
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--layout", metavar="NAME|FILE", help="Where the file keeps its figures.")
@click.option("--basis", type=click.Choice(BASES), help="What quarterly flows cover.")
@click.option("--register", type=FILE, help="Insurers' kinds, aliases and renames, to add to the home's.")
@click.option("--replace", type=click.IntRange(1), metavar="NUMBER", help="Take this load's place whole.")
@click.option("--dry-run", "is_dry_run", is_flag=True, help="Show what would be read, and change nothing.")
@click.option("--periods", type=FILE, help="The period of each row, for a layout with none.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the amounts leave it in doubt.")
@click.option("--currency", metavar="CODE", help="The file's currency, whatever its text or layout says.")
@click.option("--unit", type=click.FloatRange(0, 1e15, min_open=True), metavar="N", help="What to multiply amounts by.")
@click.option("--year-end", type=click.IntRange(1, 12), metavar="MONTH", help="When the market's fiscal year ends.")
@click.option("--period-pattern", metavar="PATTERN", help="How periods are written, as in '{year}.{quarter}'.")
@click.option("--sums-are", type=click.Choice(SUMS_ARE), help="What rows or classes are that equal the sum of others.")
@click.option("--triangles", type=click.Choice(TRIANGLE_FORMS), help="The form of triangles that do not say.")
@click.option("--accept-periods", is_flag=True, help="Load a period in the future, or one far from all others.")
@home_option
def command(files: tuple[Path, ...], is_dry_run: bool, **given: Any) -> None:
    options = Options(**{name: value for name, value in given.items() if value is not None})
    for receipt in (dry_run if is_dry_run else load)(current_home(), files, options):
        say(receipt)
    if is_dry_run:
        say("This was a dry run, so nothing was loaded.")
