"""The command line. Each command is a module of its name, which is imported only when it is called."""

import gc
import os
import sys
from importlib import import_module

import click

from solvigil import RARE_SWEEPS, __version__
from solvigil_app.cli.options import home_option
from solvigil_app.errors import explanation

COMMANDS = {
    "demo": "Simulate a market, run it, and print the report's path.",
    "load": "Load returns from CSV, Excel or Parquet: all of the files, or none.",
    "layout": "Draft a layout from a file's own headings, for you to correct.",
    "withdraw": "Take back a load. The figures that it superseded stand again.",
    "run": "Check, compute and publish a quarter, and print the report's path.",
    "backtest": "Replay past quarters with only what was known then, and score the warnings.",
    "export": "Write a table, such as figures, queries, ratios, groups, forecasts, watchlist or backtest.",
    "status": "List the loads, and the results with their reports and whether each is stale.",
    "prune": "Delete the editions that newer ones have superseded.",
    "dbt": "Run a dbt command, such as `build` or `docs generate`, on the home's returns.",
    "ui": "Open the desk, with Dagster and MLflow behind it and the schedule and the inbox on.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command = import_module(f"{__name__}.{cmd_name}").command
        command.help = command.help or COMMANDS[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="solvigil")
@home_option
def cli() -> None:
    """Early warning from insurers' returns: checks, ratios, peer groups, forecasts and a watchlist."""


def main() -> None:
    gc.set_threshold(*RARE_SWEEPS)
    # Python's helper would warn of the locks that it clears away after a worker is stopped.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    try:
        cli(prog_name="solvigil")
    except SystemExit:
        raise
    except BaseException as error:  # Dagster's form of Ctrl-C is no Exception
        if not (message := explanation(error)):
            raise
        sys.exit(f"Error: {message}")
    finally:
        gc.freeze()
