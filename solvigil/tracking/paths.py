"""Where MLflow's store lies in a home. Quick commands use this without importing MLflow."""

import sqlite3
from contextlib import closing
from pathlib import Path

from solvigil.home.folder import Home

PATH_COLUMNS = {"experiments": "artifact_location", "runs": "artifact_uri"}


def database(home: Home) -> Path:
    return home / "mlflow" / "mlflow.db"


def artifacts(home: Home) -> str:
    return (home / "mlflow" / "artifacts").as_uri()


def follow_home(home: Home) -> None:
    """MLflow records absolute paths, so they are rewritten when the home has moved."""
    if not database(home).exists():
        return
    with closing(sqlite3.connect(database(home), timeout=60)) as connection, connection:
        (default,) = connection.execute("select artifact_location from experiments where experiment_id = 0").fetchone()
        if (old := default.removesuffix("/0")) != artifacts(home):
            for table, column in PATH_COLUMNS.items():
                connection.execute(f"update {table} set {column} = replace({column}, ?, ?)", (old, artifacts(home)))
