"""Clocks, and one way to print a comparison."""

import contextlib
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

THREADS = os.cpu_count() or 1
# pip compiled the baselines as it installed them, and a checkout's code is compiled at its first run.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
SOLVIGIL = Path(sysconfig.get_path("scripts")) / "solvigil"


def timed(work: Callable[[], Any], repeats: int = 1, before: Callable[[], Any] = lambda: None) -> tuple[float, Any]:
    """The median time of the work, and its last answer."""
    seconds = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), answer


def command(*arguments: Any) -> str:
    return subprocess.run(list(map(str, arguments)), check=True, capture_output=True, text=True).stdout


def measured(*arguments: Any) -> tuple[float, float]:
    """A command's seconds, and the peak of the memory that it and its children hold together, in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, arguments)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak / 2**30


def compare(work: str, ours: float, theirs: float, baseline: str, remark: str = "") -> None:
    print(f"{work:<52} {ours:8.3f} s   {baseline:<22} {theirs:8.3f} s   {theirs / ours:5.1f}x   {remark}", flush=True)


def real_data() -> Path:
    if not (folder := os.environ.get("SOLVIGIL_REAL_DATA")):
        print("Skipped a benchmark that needs SOLVIGIL_REAL_DATA.")
        sys.exit(0)
    return Path(folder)
