"""The application: a market's home folder, its returns, and the stages that turn them into a watchlist."""

import os
from pathlib import Path

from platformdirs import user_cache_path

__version__ = "0.2.0"

USER_CACHE = user_cache_path("solvigil")
# Imports make millions of objects that never die, and Python's collector would spend seconds sweeping them.
RARE_SWEEPS = (200_000, 50, 100)

# Returns are confidential. These libraries read their switches when imported, and subprocesses inherit them.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    DO_NOT_TRACK="1",
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_ENABLE_AI_GATEWAY="false",
    MLFLOW_MODEL_CATALOG_URI="",
    MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR="false",
)
# Jobs run side by side, and one thread for each keeps their sums in one order wherever they run.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
os.environ.setdefault("NUMBA_CACHE_DIR", str(USER_CACHE / "numba"))
os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(USER_CACHE / "torch"))


class UserError(Exception):
    """A mistake that the user can mend. The message names the place, the cause and the cure."""


def shipped(folder: str) -> Path:
    """`data` or `dbt_models`: inside the package when installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
