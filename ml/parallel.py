"""Independent jobs, run on whichever joblib backend the caller has configured."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from tqdm import tqdm

Spread = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]], str], list[Any]]


def spread(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
    """Call `function(*job)` for each job, in order, behind a progress bar."""
    if len(jobs) <= 1:
        return [function(*job) for job in jobs]
    results = Parallel(return_as="list" if _is_remote() else "generator")(_tasks(function, jobs))
    return list(tqdm(results, desc=label, total=len(jobs), leave=False, disable=None, delay=1))


def in_turn(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
    """As `spread`, for work inside a job that is itself one of several running side by side."""
    return [function(*job) for job in jobs]


def spread_kernels(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
    """As `spread`, for compiled work that releases the interpreter, where threads beat local processes."""
    if len(jobs) <= 1:
        return [function(*job) for job in jobs]
    return Parallel(backend=None if _is_remote() else "threading")(_tasks(function, jobs))


def end_with(parent: int) -> None:
    """For a worker to call as it starts, or it would outlive a parent that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _tasks(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
    # Arguments travel inside each task. Dask would otherwise keep them on one worker, and lose them with it.
    return [delayed(partial(function, *job))() for job in jobs]


def _is_remote() -> bool:
    return type(get_active_backend()[0]).__name__ == "DaskDistributedBackend"
