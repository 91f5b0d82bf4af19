"""Time and peak memory on simulated markets of two sizes, by command and by stage."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.timing import SOLVIGIL
from dagster_project.instance import open_instance
from solvigil.home.folder import Home
from solvigil.simulation import simulate

SIZES = [int(size) for size in sys.argv[1:]] or [300, 3000]


def measured(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak of the memory that the command and its children hold together, in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([SOLVIGIL, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        time.sleep(0.1)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak / 2**30


def profile(insurers: int, folder: Path) -> dict[str, float]:
    home, paths = Home.at(folder / str(insurers)), simulate(insurers, 40, seed=200).write(folder)
    commands = {
        "load": ["load", paths["returns"], "--basis", "ytd", "--register", paths["register"]],
        "run": ["run"],
        "export": ["export", "ratios", "-o", folder / "ratios.csv"],
        "backtest": ["backtest", "--from", "2023Q1"],
    }
    figures = {}
    for name, arguments in commands.items():
        figures[f"{name}, s"], figures[f"{name}, GB"] = measured(*arguments, "--home", home.root)
    with open_instance(home) as instance:
        for step in instance.get_run_step_stats(instance.get_runs()[-1].run_id):
            figures[f"  {step.step_key}, s"] = step.end_time - step.start_time
    return figures | {"pack, MB": next(home.root.glob("results/**/report.html")).stat().st_size / 1e6}


with tempfile.TemporaryDirectory() as scratch:
    print("demo: {:.0f} s, {:.1f} GB".format(*measured("demo", "--home", Path(scratch) / "demo")), flush=True)
    table = pd.DataFrame({f"{size} x 40": profile(size, Path(scratch)) for size in SIZES})
    print(table.assign(growth=table.iloc[:, -1] / table.iloc[:, 0]).round(1).to_string())
