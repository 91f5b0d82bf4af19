"""Seconds for every command and desk page, on a simulated market and on one ten times the size."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import markets
from benchmarks.timing import SOLVIGIL, measured, timed
from solvigil.home.folder import Home
from tests.helpers import ui

SIZES = [int(size) for size in sys.argv[1:]] or [100, 1000]
QUARTERS = 24
PAGES = ["/", "/returns", "/queries", "/committee", "/letters.zip?result=2025Q4 supervisory, line total"]


def profile(insurers: int, folder: Path) -> dict[str, float]:
    home, paths = folder / str(insurers), markets.simulated_files(insurers, QUARTERS, folder)

    def seconds(*arguments: object) -> float:
        return measured(SOLVIGIL, *arguments, "--home", home)[0]

    figures = {"load": seconds(*markets.returns_arguments(paths))}
    markets.switch_everything_on(home, paths)
    figures |= {
        "layout": measured(SOLVIGIL, "layout", paths["returns"])[0],
        "run": seconds("run"),
        "run, with nothing changed": seconds("run"),
        "export ratios": seconds("export", "ratios", "-o", folder / "ratios.csv"),
        "status": seconds("status"),
        "backtest --from 2023Q1": seconds("backtest", "--from", "2023Q1"),
        "dbt build": seconds("dbt", "build"),
        "prune": seconds("prune"),
    }
    with ui(Home.at(home)) as desk:
        for page in PAGES:
            figures[f"desk {page.partition('?')[0]}"], _ = timed(lambda page=page: desk.get(page).raise_for_status(), 5)
    return figures | {"withdraw": seconds("withdraw", "2")}


with tempfile.TemporaryDirectory() as scratch:
    table = pd.DataFrame({f"{size} x {QUARTERS}": profile(size, Path(scratch)) for size in SIZES})
    print(table.assign(growth=table.iloc[:, -1] / table.iloc[:, 0]).round(2).to_string())
