"""The options that several commands share."""

import os
from pathlib import Path

import click

from solvigil.config import quarters
from solvigil.home.folder import Home

FILE = click.Path(path_type=Path)


def say(message: object) -> None:
    """Standard output is for results alone."""
    click.echo(message, err=True)


def parse_quarter(context: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    return None if text is None else quarters.parse(text)


def _remember_home(context: click.Context, parameter: click.Parameter, path: Path | None) -> None:
    if path:
        context.meta["home"] = path


def current_home() -> Home:
    """`--home` may stand before the command or after it."""
    home = Home.at(click.get_current_context().meta.get("home"))
    os.environ["SOLVIGIL_HOME"] = str(home.root)  # Dagster's definitions read their schedule from its settings
    return home


home_option = click.option(
    "--home",
    type=FILE,
    callback=_remember_home,
    expose_value=False,
    help="The market's folder. Default: $SOLVIGIL_HOME, or ./solvigil-home.",
)
quarter_option = click.option(
    "--quarter", callback=parse_quarter, metavar="2023Q4", help="Default: the latest for which anybody filed."
)
method_option = click.option("--method", type=click.Choice(["supervisory", "published"]), help="Default: supervisory.")
line_option = click.option("--line", metavar="NAME", help="Default: total, or the only line loaded.")
regime_option = click.option(
    "--regime", metavar="NAME|FILE", help="generic, iran, kenya, solvency-ii, us-rbc, india, or your own."
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**31 - 2), metavar="N", help="Default: 0.")
