"""MLflow's store: SQLite in the home, unless the settings name a server."""

import tempfile
from pathlib import Path
from urllib.parse import quote

import mlflow
import sqlalchemy
from filelock import FileLock
from mlflow.entities import Experiment, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from solvigil import USER_CACHE
from solvigil.config.settings import Settings
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.tracking import owner, paths
from solvigil.tracking.upgrade import revision, upgrade

DATABASES = ("postgresql", "mysql", "mssql", "sqlite")
MAX_EXPERIMENTS = 50_000  # the most that MLflow lists at once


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
    if settings.tracking.uri.startswith(DATABASES):
        with home.lock("mlflow"):  # MLflow makes its tables at the first connection, and two must not race
            SqlAlchemyStore(settings.tracking.uri, paths.artifacts(home))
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
    """The first home in a tracking database has the plain names, and each later one adds its identity to them."""
    identity = owner.identity(home)
    with home.lock("mlflow"):
        known = {each.name: each for each in client.search_experiments(ViewType.ALL, MAX_EXPERIMENTS)}
        found = known.get(f"{name}-{identity}")
        if not found and name in known and _is_ours(known[name], home, identity):
            found = known[name]
        if not found:
            first = min(filter(_has_owner, known.values()), key=lambda each: each.creation_time, default=None)
            is_plain = name not in known and (first is None or _is_ours(first, home, identity))
            return _create(client, home, name if is_plain else f"{name}-{identity}")
        if found.lifecycle_stage == "deleted":
            client.restore_experiment(found.experiment_id)
        if found.artifact_location.startswith("file:") and not client.tracking_uri.startswith("http"):
            _follow_home(client.tracking_uri, found, f"{paths.artifacts(home)}/{found.name}")
        if found.tags.get(owner.TAG) != identity:
            client.set_experiment_tag(found.experiment_id, owner.TAG, identity)
        return found.experiment_id


def _follow_home(database: str, experiment: Experiment, location: str) -> None:
    """MLflow records absolute paths, and has no call that changes them once the home has moved."""
    if experiment.artifact_location == location:
        return
    values = {"old": experiment.artifact_location, "new": location, "id": int(experiment.experiment_id)}
    with sqlalchemy.create_engine(database, poolclass=sqlalchemy.NullPool).begin() as connection:
        for table, column in paths.PATH_COLUMNS.items():
            change = f"update {table} set {column} = replace({column}, :old, :new) where experiment_id = :id"
            connection.execute(sqlalchemy.text(change), values)


def _has_owner(experiment: Experiment) -> bool:
    return owner.TAG in experiment.tags


def _is_ours(experiment: Experiment, home: Home, identity: str) -> bool:
    place = experiment.artifact_location
    if place.startswith(f"{paths.artifacts(home)}/"):
        return True
    if _has_owner(experiment):
        return experiment.tags[owner.TAG] == identity
    return not place.startswith("file:")  # release 0.1 marked no owner, so on a server it goes to the first to ask


def _create(client: mlflow.MlflowClient, home: Home, name: str) -> str:
    # A server keeps artifacts where it was told to.
    location = None if client.tracking_uri.startswith("http") else f"{paths.artifacts(home)}/{name}"
    tags = {"mlflow.experimentKind": "custom_model_development", owner.TAG: owner.identity(home)}
    try:
        return client.create_experiment(name, location, tags)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS" or name.endswith(tags[owner.TAG]):
            raise
        return _create(client, home, f"{name}-{tags[owner.TAG]}")  # another home took the name this instant


def comparison_page(home: Home, settings: Settings) -> str:
    """Where MLflow's UI lists this home's runs side by side: the forecast's candidates, once there are any."""
    tracking = client(home, settings)
    ids = [experiment(tracking, home, name) for name in ("solvency-forecast", "solvency-published", "peer-groups")]
    return page(next((each for each in ids if tracking.search_runs([each], max_results=1)), ids[0]))


def page(experiment_id: str, run_id: str = "") -> str:
    runs = f"runs/{run_id}" if run_id else "runs"
    return f"#/experiments/{experiment_id}/{runs}?workflowType=machine_learning"


def close_runs_of(home: Home, settings: Settings, dagster_run: str) -> None:
    tracking = client(home, settings)
    experiments = [each.experiment_id for each in tracking.search_experiments()]
    unfinished = f"tags.dagster_run = '{dagster_run}' and attributes.status = 'RUNNING'"
    for run in tracking.search_runs(experiments, unfinished):
        tracking.set_terminated(run.info.run_id, "KILLED")
