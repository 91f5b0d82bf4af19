"""Clocks, and one way to print a comparison."""

import os
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

THREADS = os.cpu_count() or 1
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


def compare(work: str, ours: float, theirs: float, baseline: str, remark: str = "") -> None:
    print(f"{work:<52} {ours:8.3f} s   {baseline:<22} {theirs:8.3f} s   {theirs / ours:5.1f}x   {remark}", flush=True)


def real_data() -> Path:
    if not (folder := os.environ.get("SOLVIGIL_REAL_DATA")):
        print("Skipped a benchmark that needs SOLVIGIL_REAL_DATA.")
        sys.exit(0)
    return Path(folder)
