"""The command line. Each command imports what it needs when it runs, so that the quick ones stay quick."""

import errno
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from solvigil import UserError, __version__
from solvigil.config import quarters

if TYPE_CHECKING:
    from solvigil.home.folder import Home
    from solvigil.plan import Market

FILE = click.Path(path_type=Path)


def say(message: object) -> None:
    click.echo(message, err=True)


def _quarter(context: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    return None if text is None else quarters.parse(text)


def _remember_home(context: click.Context, parameter: click.Parameter, path: Path | None) -> None:
    if path:
        context.meta["home"] = path


def options(*names: str) -> Callable[[Any], Any]:
    known = {
        "--home": {
            "type": FILE,
            "callback": _remember_home,
            "expose_value": False,
            "help": "The market's folder. Default: $SOLVIGIL_HOME, or ./solvigil-home.",
        },
        "--quarter": {
            "callback": _quarter,
            "metavar": "2023Q4",
            "help": "Default: the latest in which half of the active insurers filed.",
        },
        "--method": {"type": click.Choice(["supervisory", "published"]), "help": "Default: supervisory."},
        "--line": {"metavar": "NAME", "help": "Default: total, or the only line loaded."},
        "--regime": {"metavar": "NAME|FILE", "help": "generic, iran, kenya, solvency-ii, us-rbc, india, or your own."},
        "--seed": {"type": click.IntRange(0, 2**31 - 2), "metavar": "N", "help": "Default: 0."},
    }

    def decorate(command: Any) -> Any:
        for name in reversed([*names, "--home"]):
            command = click.option(name, **known[name])(command)  # type: ignore[arg-type]
        return command

    return decorate


def _home() -> "Home":
    from solvigil.home.folder import Home

    return Home.at(click.get_current_context().meta.get("home"))


def _market() -> "Market":
    from solvigil.plan import Market

    return Market.read(_home())


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="solvigil")
@options()
def cli() -> None:
    """Early warning from insurers' returns: checks, ratios, peer groups, forecasts and a watchlist."""


@cli.command()
@click.option("--insurers", type=click.IntRange(10, 20_000), default=40, show_default=True)
@click.option("--quarters", "length", type=click.IntRange(4, 200), default=32, show_default=True)
@options("--method", "--seed")
def demo(insurers: int, length: int, method: str | None, seed: int | None) -> None:
    """Simulate a market, run it, and print the report's path."""
    from dagster_project import commands

    commands.demo(_home(), insurers, length, seed or 0)
    commands.run(_market(), commands.request(method), None, None, force=False)


@cli.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--layout", default="", metavar="NAME|FILE", help="Where the file keeps its figures.")
@click.option("--basis", type=click.Choice(["ytd", "period", "year"]), help="What quarterly flows cover.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the amounts leave it in doubt.")
@click.option("--periods", type=FILE, help="The period of each row, for a layout with none.")
@click.option("--register", type=FILE, help="Insurers' kinds, aliases and renames, to add to the home's.")
@options()
def load(
    files: tuple[Path, ...],
    layout: str,
    basis: str | None,
    decimal: str | None,
    periods: Path | None,
    register: Path | None,
) -> None:
    """Load returns from CSV, Excel or Parquet: all of the files, or none."""
    from solvigil.returns import load as loading

    for receipt in loading.load(_home(), files, loading.Options(layout, basis or "", decimal or "", periods, register)):
        say(receipt)


@cli.command()
@click.argument("which", metavar="NUMBER|FILE")
@options()
def withdraw(which: str) -> None:
    """Take back a load. The figures that it superseded stand again."""
    from solvigil.returns import load as loading

    withdrawn = loading.withdraw(_home(), which)
    say(f"Withdrew load {withdrawn.number}, {withdrawn.file}. The home keeps the file.")


@cli.command()
@click.option("--from", "start", callback=_quarter, metavar="2018Q1", help="Run every quarter from this one on.")
@click.option("--force", is_flag=True, help="Launch the job even if the published result is up to date.")
@options("--quarter", "--method", "--line", "--regime", "--seed")
def run(start: int | None, force: bool, quarter: int | None, **choices: Any) -> None:
    """Check, compute and publish a quarter, and print the report's path."""
    from dagster_project import commands

    commands.run(_market(), commands.request(**choices), quarter, start, force)


@cli.command()
@click.option("--events", type=FILE, help="Failures and the like (insurer, date, event), to measure lead times.")
@click.option("--from", "start", callback=_quarter, metavar="2023Q1", help="The first origin to score.")
@options("--quarter", "--line", "--regime", "--seed")
def backtest(events: Path | None, start: int | None, quarter: int | None, **choices: Any) -> None:
    """Replay past quarters with only what was known then, and score the warnings."""
    from dagster_project import commands

    commands.backtest(_market(), commands.request("supervisory", **choices), quarter, start, events)


@cli.command()
@click.argument("table")
@click.option(
    "-o", "--output", type=FILE, metavar="FILE", help=".csv, .xlsx or .parquet. Default: CSV on standard output."
)
@options("--quarter", "--method", "--line")
def export(table: str, output: Path | None, quarter: int | None, method: str | None, line: str | None) -> None:
    """Write a table, such as figures, queries, ratios, groups, forecasts, watchlist or backtest."""
    from solvigil.plan import Request
    from solvigil.publication.export import export as write

    if notice := write(_market(), table, Request(method or "", line or ""), quarter, output):
        say(notice.strip())


@cli.command()
@options()
def status() -> None:
    """List the loads, and the results with their reports and whether each is stale."""
    from dagster_project import commands

    commands.status(_home())


@cli.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="For Dagster.")
@click.option("--mlflow-port", type=click.IntRange(1, 65535), default=5000, show_default=True)
@options()
def ui(port: int, mlflow_port: int) -> None:
    """Serve Dagster and MLflow on this machine, with the schedule and the inbox on."""
    from dagster_project.ui import serve

    serve(_home(), port, mlflow_port, click.echo)


def explanation(error: BaseException | None) -> str | None:
    """The message for a fault that is not Solvigil's, however deeply a library has wrapped it."""
    seen = set()
    while error and id(error) not in seen:  # Dagster's re-raising makes the chain a circle
        seen.add(id(error))
        if isinstance(error, UserError):
            return str(error)
        if getattr(error, "errno", None) == errno.ENOSPC or any(
            sign in str(error) for sign in ("No space left", "disk is full")
        ):
            return "The disk is full. Earlier results are whole; free some space and run the command again."
        if isinstance(error, PermissionError | FileExistsError | NotADirectoryError | IsADirectoryError):
            return f"Cannot use {error.filename}: {error.strerror}."
        error = error.__cause__ or error.__context__
    return None


def main() -> None:
    # Imports make millions of objects that never die, and sweeping them again and again takes seconds.
    gc.set_threshold(200_000, 50, 100)
    try:
        cli(prog_name="solvigil")
    except Exception as error:
        if not (message := explanation(error)):
            raise
        sys.exit(f"Error: {message}")
    finally:
        gc.freeze()
