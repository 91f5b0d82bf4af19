"""This version beside release 0.1, which is installed in an environment of its own. Both read the same returns."""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks import markets
from benchmarks.timing import SOLVIGIL, command, compare, measured, real_data, timed
from solvigil.home.folder import Home
from tests.helpers import ROOT, ui

RELEASE = "74f6d8c"
LAST_QUARTER = "2026Q1"
SETTLING_SECONDS = 45  # Dagster and MLflow start behind the desk, and take both cores while they do


def install_release() -> Path:
    environment = Path(sys.prefix) / f"release-{RELEASE}"
    solvigil = environment / "bin" / "solvigil"
    if not solvigil.exists():
        command(sys.executable, "-m", "venv", environment)
        pins = environment / "constraints.txt"
        pins.write_text(command("git", "-C", ROOT, "show", f"{RELEASE}:constraints.txt"))
        command(environment / "bin" / "pip", "install", "-c", pins, f"git+{ROOT.as_uri()}@{RELEASE}")
    return solvigil


def race(work: str, arguments: list[object], homes: dict[Path, Path]) -> float:
    """Returns the release's time."""
    (ours, memory), (theirs, their_memory) = (
        measured(solvigil, *arguments, "--home", home) for solvigil, home in homes.items()
    )
    compare(work, ours, theirs, "release 0.1", f"{memory:.1f} GB against {their_memory:.1f} GB")
    return theirs


def loaded(arguments: list[object], homes: dict[Path, Path]) -> dict[Path, Path]:
    for solvigil, home in homes.items():
        command(solvigil, *arguments, "--home", home)
    return homes


def decision(amount: int) -> str:
    return f"01007,{LAST_QUARTER},,available_capital,correct,{amount},Confirmed\n"


def brazil(homes: dict[Path, Path]) -> None:
    loaded(["load", real_data() / "brazil" / "returns.csv"], homes)
    race("First run, Brazil", ["run"], homes)
    for home in homes.values():
        markets.append(home / "decisions.csv", decision(1_000_000))
    theirs = race("One decision to a new pack, Brazil", ["run"], homes)
    with ui(Home.at(homes[SOLVIGIL])) as desk:
        time.sleep(SETTLING_SECONDS)
        markets.append(homes[SOLVIGIL] / "decisions.csv", decision(2_000_000))
        at_desk, _ = timed(lambda: markets.run_at_desk(desk, LAST_QUARTER))
    compare("The same at the desk", at_desk, theirs, "release 0.1's run")
    markets.append(homes[release] / "decisions.csv", decision(2_000_000))
    race("backtest, Brazil", ["backtest"], homes)


release = install_release()
with tempfile.TemporaryDirectory() as scratch:

    def new_homes(name: str) -> dict[Path, Path]:
        return {SOLVIGIL: Path(scratch, name), release: Path(scratch, f"{name}-release")}

    loaded(["demo", "--insurers", 12, "--quarters", 12], new_homes("warm-up"))  # compiles the kernels and dbt's project
    race("demo", ["demo"], new_homes("demo"))
    for insurers in (300, 3000):
        paths = markets.simulated_files(insurers, 40, Path(scratch))
        homes = loaded(markets.returns_arguments(paths), new_homes(str(insurers)))
        markets.switch_everything_on(homes[SOLVIGIL], paths)
        race(f"First run, {insurers:,} simulated insurers by 40 quarters", ["run"], homes)
    brazil(new_homes("brazil"))
