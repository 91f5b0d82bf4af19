"""Where the models' jobs run: on this machine's cores, or on a Dask cluster."""

import gc
import os
from contextlib import AbstractContextManager
from pathlib import Path

import joblib

from ml.parallel import end_with
from solvigil import RARE_SWEEPS, stages
from solvigil.config.settings import Compute

IDLE_SECONDS = 10  # a run that Dagster launched cannot end, or free its memory, until its workers have


def _start_worker(parent: int) -> None:
    end_with(parent)
    gc.set_threshold(*RARE_SWEEPS)


def has_spare_core(settings: Compute) -> bool:
    return not settings.cluster and settings.workers != 1 and joblib.cpu_count() > 1


def backend(settings: Compute, scratch: Path) -> AbstractContextManager[object]:
    """Workers only compute. Whatever is written is written by this process."""
    workers = settings.workers or joblib.cpu_count()
    if settings.cluster:
        return stages.cluster.backend(settings.cluster, workers, scratch)
    life = {"initializer": _start_worker, "initargs": (os.getpid(),), "idle_worker_timeout": IDLE_SECONDS}
    # Without max_nbytes, joblib would pass returns through files outside the home.
    return joblib.parallel_config("loky", n_jobs=min(workers, joblib.cpu_count()), max_nbytes=None, **life)
