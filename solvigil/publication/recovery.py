"""Clearing up after processes that were killed, and after a home has moved."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path

from solvigil.config import settings
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import abandoned, fresh, workspace
from solvigil.publication import results

CACHE_DAYS = 120  # a little over a quarter, so that last quarter's fits serve this one


def settle(home: Home) -> None:
    """Quick, and safe beside live runs."""
    from solvigil.tracking import store

    home.create()
    results.refresh_views(home)
    store.follow_home(home)


def recover(home: Home, close_run: Callable[[str], bool]) -> None:
    """`close_run` is given each dead owner's name, and says whether that was a run."""
    from solvigil.tracking import store

    settle(home)
    with workspace(home) as scratch:
        for folder in abandoned(home):
            if close_run(folder.name) and (home / "mlflow").exists():
                store.close_runs_of(home, settings.read(home), scratch, folder.name)
            shutil.rmtree(folder, ignore_errors=True)
        with home.lock("ledger"), home.lock("results"):
            for pattern in ("", "loads/*/", "loads/*/*/", "results/*/*/*/"):
                for path in home.root.glob(f"{pattern}{files.PARTIAL}*"):
                    path.unlink(missing_ok=True)
        _prune_cache(home, scratch)


def _prune_cache(home: Home, scratch: Path) -> None:
    with home.lock("cache"):
        for path in (home / "cache").iterdir():
            if not path.name.startswith(".") and path.stat().st_mtime < time.time() - CACHE_DAYS * 86_400:
                path.rename(fresh(scratch) / path.name)  # in one move, so that no half of it is ever found
