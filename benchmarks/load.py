"""Time and peak memory of loading one large CSV file. An argument names another `solvigil` command to measure too."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import SOLVIGIL, command

INSURERS, QUARTERS = 20_000, 40


def measure(solvigil: Path, returns: Path, home: Path) -> str:
    start = time.perf_counter()
    process = subprocess.Popen([solvigil, "load", returns, "--basis", "ytd", "--home", home], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, solvigil
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {gigabytes:.2f} GB"


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    # In a process of its own, since a child starts with its parent's peak memory.
    market = f"simulate({INSURERS}, {QUARTERS}, seed=200).write(Path({scratch!r}))"
    command(sys.executable, "-c", f"from pathlib import Path; from solvigil.simulation import simulate; {market}")
    returns = folder / "simulated-returns.csv"
    print(f"{INSURERS:,} simulated insurers by {QUARTERS} quarters, {returns.stat().st_size / 1e6:.0f} MB")
    for number, solvigil in enumerate([SOLVIGIL, *map(Path, sys.argv[1:])]):
        print(f"{solvigil}: {measure(solvigil, returns, folder / str(number))}", flush=True)
