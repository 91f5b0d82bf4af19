"""One process that stays warm and runs the desk's quarters in turn, as `solvigil run` would."""

import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import threading
import traceback
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self

from ml.parallel import end_with
from solvigil import RARE_SWEEPS, tracking
from solvigil.home.folder import Home
from solvigil.plan import Market, Request
from solvigil.warehouse import runner
from solvigil_app import runs
from solvigil_app.errors import explanation

MAX_PASSES = 3
_for_life = contextlib.ExitStack()


class Worker:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._jobs: list[Future[str]] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *error: object) -> None:
        for process in self._processes.intersection(multiprocessing.active_children()):
            assert process.pid
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)  # with its dbt. Earlier results survive a kill
            process.kill()
        self._pool.shutdown(cancel_futures=True)

    def _start(self) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _warm_up, (self.home,))
        others = multiprocessing.active_children()
        self._pool.submit(int)  # its process starts with its first job
        self._processes = set(multiprocessing.active_children()).difference(others)

    def run(self, request: Request, quarter: int | None) -> None:
        with self._lock:
            try:
                job = self._pool.submit(_publish, self.home, request, quarter)
            except BrokenProcessPool:
                self._start()
                job = self._pool.submit(_publish, self.home, request, quarter)
            self._jobs = [*(self._jobs if self.is_busy else []), job]

    @property
    def is_busy(self) -> bool:
        return not all(job.done() for job in self._jobs)

    @property
    def failure(self) -> str:
        """Of the runs asked for since the worker was last idle."""
        for job in self._jobs:
            if job.done() and job.exception():
                return "Its process was stopped, perhaps for lack of memory. Earlier results are whole."
            if job.done() and job.result():
                return job.result()
        return ""


def _warm_up(home: Home) -> None:
    os.setsid()
    end_with(os.getppid())
    (home / "logs").mkdir(exist_ok=True)
    with (home / "logs" / "desk.log").open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    gc.set_threshold(*RARE_SWEEPS)
    os.environ["SOLVIGIL_HOME"] = str(home.root)
    with contextlib.suppress(Exception):  # the first run meets the same fault, and reports it
        _for_life.enter_context(runner.kept_loaded())
        importlib.import_module("solvigil_app.launch")
        tracking.warm_up()


def _publish(home: Home, request: Request, quarter: int | None) -> str:
    """Returns what went wrong, if anything. A decision made during the run is taken in by another pass."""
    try:
        for _ in range(MAX_PASSES):
            market = Market.read(home)
            if not runs.publish(market, runs.plans(market, request, quarter)):
                break
    except Exception as error:
        traceback.print_exc()
        return explanation(error) or f"{str(error).strip()} The details are in Dagster and in logs/desk.log."
    return ""
