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
    return _spread(function, jobs, label, None)


def in_threads(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
    """As `spread`, for work that is mostly compiled. Local processes would cost more to start than they save."""
    return _spread(function, jobs, label, "threading")


def in_turn(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
    """As `spread`, for work inside a job that is itself one of several running side by side."""
    return [function(*job) for job in jobs]


def _spread(
    function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str, backend: str | None
) -> list[Any]:
    if len(jobs) <= 1:
        return in_turn(function, jobs, label)
    parallel = Parallel() if _is_remote() else Parallel(backend=backend, return_as="generator")
    is_hidden = None if threading.current_thread() is threading.main_thread() else True
    return list(tqdm(parallel(_tasks(function, jobs)), label, len(jobs), leave=False, disable=is_hidden, delay=1))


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
