"""Markets to time, with every feature switched on."""

import shutil
import time
from pathlib import Path

from benchmarks.timing import SOLVIGIL, command
from solvigil.simulation import simulate
from tests.helpers import Served

OWN_RATIO = '\n[ratios.cash_to_assets]\nformula = "cash / total_assets"\npasses = [2, inf]\n'


def simulated_files(insurers: int, quarters: int, folder: Path) -> dict[str, Path]:
    return simulate(insurers, quarters, seed=200, with_triangles=True).write(folder)


def returns_arguments(paths: dict[str, Path]) -> list[object]:
    return ["load", paths["returns"], "--basis", "ytd", "--register", paths["register"]]


def switch_everything_on(home: Path, paths: dict[str, Path]) -> None:
    """Triangles, past failures, exposures, a scenario and a ratio of the user's own."""
    command(SOLVIGIL, "load", paths["triangles"], "--home", home)
    shutil.copyfile(paths["events"], home / "events.csv")
    (home / "exposures.csv").write_text("insurer,exposure,limit\nSimulated Elm,12000000,10000000\n")
    append(home / "scenarios.csv", "Sovereign default,government_bonds,-30\n")
    append(home / "settings.toml", OWN_RATIO)


def append(path: Path, text: str) -> None:
    with path.open("a") as file:
        file.write(text)


def run_at_desk(desk: Served, quarter: str) -> None:
    """Press Run, and wait as the page does."""
    desk.post("/run", data={"quarter": quarter}).raise_for_status()
    while desk.get("/progress").text.strip():
        time.sleep(0.3)
    page = desk.get("/").text
    assert "Open the pack" in page and "Out of date" not in page
