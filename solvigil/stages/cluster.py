"""A Dask cluster as the place where the models' jobs run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask
import distributed
import joblib

from solvigil import UserError


@contextmanager
def backend(address: str, workers: int, scratch: Path) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(dask.config.set({"temporary-directory": str(scratch), "logging.distributed": "error"}))
        cluster = stack.enter_context(_local(workers)) if address == "local" else address
        try:
            stack.enter_context(distributed.Client(cluster, timeout=10))
        except (OSError, ValueError):
            raise UserError(
                f"No Dask scheduler answers at {address}. Start it, or clear `cluster` in settings.toml."
            ) from None
        stack.enter_context(joblib.parallel_config("dask", n_jobs=-1))
        yield


def _local(workers: int) -> distributed.LocalCluster:
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=50,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
