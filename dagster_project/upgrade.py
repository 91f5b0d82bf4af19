"""Bringing a home's Dagster store up to the installed Dagster."""

import shutil
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import dagster as dg
import yaml

from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import commit, workspace

STAMP = "migrated-for.txt"


def stamp(folder: Path) -> None:
    files.write_bytes(folder / STAMP, dg.__version__.encode())


def finish_swap(home: Home) -> None:
    """A kill may fall between moving the old store to the backups and the new one into its place."""
    if not (home / "dagster").exists() and (home / "dagster.migrated").exists():
        (home / "dagster.migrated").rename(home / "dagster")


def upgrade(home: Home, open_store: Callable[[Path], dg.DagsterInstance]) -> None:
    """The caller holds the store's lock. A copy is migrated, and the old store becomes the backup."""
    store, migrated = home / "dagster", home / "dagster.migrated"
    if (store / STAMP).exists() and (store / STAMP).read_text() == dg.__version__:
        return
    if "storage" in yaml.safe_load((store / "dagster.yaml").read_bytes()):
        return  # a database server is for its administrator to back up and migrate
    shutil.rmtree(migrated, ignore_errors=True)
    with workspace(home) as scratch:
        draft = shutil.copytree(store, scratch / "dagster")
        # Dagster prints its progress, where a script expects only the pack's path.
        with open_store(draft) as instance, redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            instance.upgrade()
        stamp(draft)
        commit(draft, migrated)
    (home / "backups").mkdir(exist_ok=True)
    store.rename(home / "backups" / f"dagster-{time.time_ns()}")
    finish_swap(home)
