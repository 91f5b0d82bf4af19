import click

from solvigil.publication import recovery
from solvigil.returns.load import withdraw
from solvigil_app.cli.options import current_home, home_option, say


@click.command("withdraw")
@click.argument("which", metavar="NUMBER|FILE")
@home_option
def command(which: str) -> None:
    home = current_home()
    withdrawn = withdraw(home, which)
    say(f"Withdrew load {withdrawn.number}, {withdrawn.file}. The home keeps the file.")
    for result in recovery.settle(home):
        say(f"  Took down {result.name}, since that quarter now has no returns.")
