"""MLflow's store: SQLite in the home, unless the settings name a server."""

import tempfile
from pathlib import Path
from urllib.parse import quote

import mlflow
from filelock import FileLock
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from solvigil import USER_CACHE
from solvigil.config.settings import Settings
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.tracking import paths
from solvigil.tracking.upgrade import revision, upgrade


def _sqlite(path: Path) -> str:
    return f"sqlite:///{quote(path.as_posix(), safe='/: ')}"


def _empty_database() -> Path:
    """MLflow's migrations take seconds and do not survive a kill, so they run once for each user, off to the side."""
    path = USER_CACHE / f"mlflow-{mlflow.__version__}.db"
    if not path.exists():
        USER_CACHE.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), tempfile.TemporaryDirectory(dir=USER_CACHE) as folder:
            draft = Path(folder) / path.name
            SqlAlchemyStore(_sqlite(draft), Path(folder).as_uri()).engine.dispose()
            files.write_bytes(path, draft.read_bytes())
    return path


def uri(home: Home, settings: Settings) -> str:
    if settings.tracking.uri:
        return settings.tracking.uri
    with home.lock("mlflow"):
        if not paths.database(home).exists():
            files.write_bytes(paths.database(home), _empty_database().read_bytes())
        upgrade(home, revision(_empty_database()))
        paths.follow_home(home)
    return _sqlite(paths.database(home))


def client(home: Home, settings: Settings) -> mlflow.MlflowClient:
    address = uri(home, settings)
    return mlflow.MlflowClient(address, registry_uri=address)


def experiment(client: mlflow.MlflowClient, home: Home, name: str) -> str:
    with home.lock("mlflow"):
        if found := client.get_experiment_by_name(name):
            if found.lifecycle_stage == "deleted":
                client.restore_experiment(found.experiment_id)
            return found.experiment_id
        # A server keeps artifacts where it was told to.
        location = None if client.tracking_uri.startswith("http") else f"{paths.artifacts(home)}/{name}"
        return client.create_experiment(name, location, {"mlflow.experimentKind": "custom_model_development"})


def close_runs_of(home: Home, settings: Settings, dagster_run: str) -> None:
    tracking = client(home, settings)
    experiments = [each.experiment_id for each in tracking.search_experiments()]
    unfinished = f"tags.dagster_run = '{dagster_run}' and attributes.status = 'RUNNING'"
    for run in tracking.search_runs(experiments, unfinished):
        tracking.set_terminated(run.info.run_id, "KILLED")
