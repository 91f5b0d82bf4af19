import sys

import click

from solvigil.home import database
from solvigil.plan import Market
from solvigil.warehouse import inputs, project
from solvigil_app import runs
from solvigil_app.cli import options


@click.command("dbt", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, required=True, type=click.UNPROCESSED)
@options.quarter_option
@options.method_option
@options.line_option
@options.regime_option
@options.home_option
def command(arguments: tuple[str, ...], quarter: int | None, **choices: str | None) -> None:
    home = options.current_home()
    (plan,) = runs.plans(
        Market.read(home), runs.request(home, choices["method"], choices["line"], choices["regime"]), quarter
    )
    folder = home.create() / "dbt"
    folder.mkdir(exist_ok=True)
    with home.lock("dbt"):
        with database.connect(folder / project.WAREHOUSE) as connection:
            inputs.write(connection, plan)
        sys.exit(project.run_on_terminal(list(arguments), folder))
