"""This version beside release 0.1, which is installed in an environment of its own. Both read the same returns."""

import shutil
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks import markets
from benchmarks.timing import SOLVIGIL, command, compare, measured, real_data, timed
from solvigil.home.folder import Home
from tests.helpers import ROOT, ui

RELEASE = "74f6d8c"
LAST_QUARTER = "2026Q1"
SHORT_REPEATS = 3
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


def race(work: str, arguments: list[object], homes: dict[Path, Path], repeats: int = 1) -> float:
    """The versions take turns, and each turn starts from the home as it is now. Returns the release's median time."""
    turns = []
    for turn in range(repeats):
        for solvigil, home in homes.items():
            before = home.with_suffix(".before")
            if turn < repeats - 1:
                shutil.copytree(home, before)
            turns.append(measured(solvigil, *arguments, "--home", home))
            if before.exists():
                shutil.rmtree(home)
                before.rename(home)
    (ours, memory), (theirs, their_memory) = np.median(turns[0::2], axis=0), np.median(turns[1::2], axis=0)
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
    race("First run, Brazil", ["run"], homes, SHORT_REPEATS)
    for home in homes.values():
        markets.append(home / "decisions.csv", decision(1_000_000))
    theirs = race("One decision to a new pack, Brazil", ["run"], homes, SHORT_REPEATS)
    with ui(Home.at(homes[SOLVIGIL])) as desk:
        time.sleep(SETTLING_SECONDS)
        amounts = count(2_000_000)
        at_desk, _ = timed(
            lambda: markets.run_at_desk(desk, LAST_QUARTER),
            SHORT_REPEATS,
            before=lambda: markets.append(homes[SOLVIGIL] / "decisions.csv", decision(next(amounts))),
        )
    compare("The same at the desk", at_desk, theirs, "release 0.1's run")
    markets.append(homes[release] / "decisions.csv", decision(next(amounts) - 1))
    race("backtest, Brazil", ["backtest"], homes)


release = install_release()
with tempfile.TemporaryDirectory() as scratch:

    def new_homes(name: str) -> dict[Path, Path]:
        homes = {SOLVIGIL: Path(scratch, name), release: Path(scratch, f"{name}-release")}
        for home in homes.values():
            home.mkdir()
        return homes

    loaded(["demo"], new_homes("warm-up"))  # compiles the kernels and dbt's project
    race("demo", ["demo"], new_homes("demo"), SHORT_REPEATS)
    for insurers in (300, 3000):
        paths = markets.simulated_files(insurers, 40, Path(scratch))
        homes = loaded(markets.returns_arguments(paths), new_homes(str(insurers)))
        markets.switch_everything_on(homes[SOLVIGIL], paths)
        race(f"First run, {insurers:,} simulated insurers by 40 quarters", ["run"], homes)
    brazil(new_homes("brazil"))
