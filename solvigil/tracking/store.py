"""MLflow's store: SQLite in the home, unless the settings name a server."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import FileLock

from solvigil import USER_CACHE
from solvigil.config.settings import Settings
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import commit, fresh

DATABASE = "mlflow.db"


def _sqlite(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/: ')}"


def artifacts(home: Home) -> str:
    return (home / "mlflow" / "artifacts").as_uri()


def _empty_database() -> Path:
    """MLflow's migrations take seconds and do not survive a kill, so they run once for each user, off to the side."""
    path = USER_CACHE / f"mlflow-{version('mlflow')}.db"
    if not path.exists():
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        USER_CACHE.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), tempfile.TemporaryDirectory(dir=USER_CACHE) as folder:
            SqlAlchemyStore(_sqlite(Path(folder) / DATABASE), Path(folder).as_uri()).engine.dispose()
            files.write_bytes(path, (Path(folder) / DATABASE).read_bytes())
    return path


def follow_home(home: Home) -> None:
    """MLflow records absolute paths, so they are rewritten when the home has moved."""
    if not (path := home / "mlflow" / DATABASE).exists():
        return
    with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
        (default,) = connection.execute("select artifact_location from experiments where experiment_id = 0").fetchone()
        if (old := default.removesuffix("/0")) != artifacts(home):
            for table, column in {"experiments": "artifact_location", "runs": "artifact_uri"}.items():
                connection.execute(f"update {table} set {column} = replace({column}, ?, ?)", (old, artifacts(home)))


def uri(home: Home, settings: Settings, scratch: Path) -> str:
    if settings.tracking.uri:
        return settings.tracking.uri
    if not (home / "mlflow").exists():
        draft = fresh(scratch)
        shutil.copyfile(_empty_database(), draft / DATABASE)
        commit(draft, home / "mlflow")
    follow_home(home)
    return _sqlite(home / "mlflow" / DATABASE)


def client(home: Home, settings: Settings, scratch: Path) -> Any:
    from mlflow import MlflowClient

    address = uri(home, settings, scratch)
    return MlflowClient(address, registry_uri=address)


def experiment(mlflow: Any, home: Home, name: str) -> str:
    with home.lock("mlflow"):
        if found := mlflow.get_experiment_by_name(name):
            if found.lifecycle_stage == "deleted":
                mlflow.restore_experiment(found.experiment_id)
            return found.experiment_id
        # A server keeps artifacts where it was told to.
        location = None if mlflow.tracking_uri.startswith("http") else f"{artifacts(home)}/{name}"
        return mlflow.create_experiment(name, location, {"mlflow.experimentKind": "custom_model_development"})


def close_runs_of(home: Home, settings: Settings, scratch: Path, dagster_run: str) -> None:
    mlflow = client(home, settings, scratch)
    experiments = [each.experiment_id for each in mlflow.search_experiments()]
    for run in mlflow.search_runs(experiments, f"tags.dagster_run = '{dagster_run}' and attributes.status = 'RUNNING'"):
        mlflow.set_terminated(run.info.run_id, "KILLED")
