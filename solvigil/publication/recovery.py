"""Mending a home after a kill, a move, a withdrawal or somebody's tidying."""

import shutil
import time
from pathlib import Path

from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import fresh, workspace
from solvigil.plan import Market
from solvigil.publication import latest, results, views
from solvigil.returns import ledger
from solvigil.tracking import paths

CACHE_DAYS = 120  # a little over a quarter, so that last quarter's fits serve this one


def settle(home: Home) -> list[results.Result]:
    """Quick, and safe beside live runs. Returns the results that it took down."""
    home.create()
    vanished = _take_down_vanished(home)
    views.refresh(home)
    latest.refresh(home)
    paths.follow_home(home)
    return vanished


def _take_down_vanished(home: Home) -> list[results.Result]:
    """A quarter whose returns are all withdrawn has no results. Its editions stay, as the audit trail."""
    with home.lock("results"):
        loads, published = ledger.read(home), results.every(home)
        if not published or not any(load.withdrawn_at for load in loads):
            return []
        calendar = Market.read(home).calendar if ledger.standing(loads) else {}
        vanished = [result for result in published if result.quarter not in calendar]
        for result in vanished:
            result.path.unlink()
    return vanished


def sweep(home: Home) -> None:
    """Delete half-written files, and cached work that has long lain unused."""
    with home.lock("ledger"), home.lock("results"):
        for pattern in ("", "loads/*/", "loads/*/*/", "results/*/*/*/"):
            for path in home.root.glob(f"{pattern}{files.PARTIAL}*"):
                path.unlink(missing_ok=True)
    with workspace(home) as scratch, home.lock("cache"):
        for path in (home / "cache").iterdir():
            if not path.name.startswith(".") and _days_old(path) > CACHE_DAYS:
                path.rename(fresh(scratch) / path.name)  # in one move, so that no half of it is ever found


def _days_old(path: Path) -> float:
    return (time.time() - path.stat().st_mtime) / 86_400


def prune(home: Home, days: int = 0, dry_run: bool = False) -> list[Path]:
    """Delete the editions that no manifest names, if they are at least `days` old, and return them."""
    with home.lock("results"):
        current = {result.folder for result in results.every(home)}
        editions = [path for path in sorted((home / "results").glob("*/*/*/*")) if path.is_dir()]
        superseded = [path for path in editions if path not in current and _days_old(path) >= days]
        if not dry_run:
            for path in superseded:
                shutil.rmtree(path)
    return superseded
