import click

from solvigil.returns.load import withdraw
from solvigil_app.cli.options import current_home, home_option, say


@click.command("withdraw")
@click.argument("which", metavar="NUMBER|FILE")
@home_option
def command(which: str) -> None:
    withdrawn = withdraw(current_home(), which)
    say(f"Withdrew load {withdrawn.number}, {withdrawn.file}. The home keeps the file.")
