"""Bringing a home's MLflow store up to the installed MLflow, which refuses any schema but its own."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from solvigil import UserError
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil.tracking import paths


def revision(database: Path) -> str:
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        return connection.execute("select version_num from alembic_version").fetchone()[0]


def upgrade(home: Home, wanted: str) -> None:
    """The caller holds the store's lock. A copy is migrated and then swapped in, so a kill loses nothing."""
    database = paths.database(home)
    if (held := revision(database)) == wanted:
        return
    backup = home / "backups" / f"mlflow-{held}.db"
    backup.parent.mkdir(exist_ok=True)
    with (
        files.replacing(backup) as partial,
        closing(sqlite3.connect(database, timeout=60)) as source,
        closing(sqlite3.connect(partial)) as copy,
    ):
        source.backup(copy)
    with workspace(home) as scratch:
        draft = shutil.copyfile(backup, scratch / database.name)
        command = [sys.executable, "-m", "mlflow", "db", "upgrade", f"sqlite:///{draft.name}"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise UserError(
                f"Cannot migrate {database}, which is unchanged: {cause}. If a newer MLflow wrote it, install that."
            )
        files.flush(draft)
        draft.replace(database)
