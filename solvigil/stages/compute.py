"""Where the models' jobs run: on this machine's cores, or on a Dask cluster."""

import gc
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import joblib
import lazy_loader

from ml.parallel import end_with
from solvigil import RARE_SWEEPS, UserError
from solvigil.config.settings import Compute

dask = lazy_loader.load("dask")
distributed = lazy_loader.load("distributed")

IDLE_SECONDS = 10  # a run that Dagster launched cannot end, or free its memory, until its workers have


def _start_worker(parent: int) -> None:
    end_with(parent)
    gc.set_threshold(*RARE_SWEEPS)


def has_spare_core(settings: Compute) -> bool:
    return not settings.cluster and settings.workers != 1 and joblib.cpu_count() > 1


@contextmanager
def backend(settings: Compute, scratch: Path) -> Iterator[None]:
    """Workers only compute. Whatever is written is written by this process."""
    cluster, workers = settings.cluster, settings.workers or joblib.cpu_count()
    with ExitStack() as stack:
        if not cluster:
            # Without max_nbytes, joblib would pass returns through files outside the home.
            cores = min(workers, joblib.cpu_count())
            life = {"initializer": _start_worker, "initargs": (os.getpid(),), "idle_worker_timeout": IDLE_SECONDS}
            stack.enter_context(joblib.parallel_config("loky", n_jobs=cores, max_nbytes=None, **life))
        else:
            stack.enter_context(dask.config.set({"temporary-directory": str(scratch), "logging.distributed": "error"}))
            if cluster == "local":
                cluster = stack.enter_context(
                    distributed.LocalCluster(
                        n_workers=workers,
                        threads_per_worker=1,
                        host="127.0.0.1",
                        dashboard_address=None,
                        silence_logs=50,
                        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                    )
                )
            try:
                stack.enter_context(distributed.Client(cluster, timeout=10))
            except (OSError, ValueError):
                raise UserError(
                    f"No Dask scheduler answers at {cluster}. Start it, or clear `cluster` in settings.toml."
                ) from None
            stack.enter_context(joblib.parallel_config("dask", n_jobs=-1))
        yield
