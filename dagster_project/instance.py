"""The home's Dagster instance, and the closing of runs whose process died."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import dagster as dg
import yaml

from dagster_project import upgrade
from solvigil import tracking
from solvigil.config import settings
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import abandoned, commit, fresh, workspace
from solvigil.publication import recovery
from solvigil.stages.memo import Memo

CONFIG = """\
# Dagster's own settings for this home.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2
retention:
  sensor:
    purge_after_days:
      skipped: 2
      failure: 2
"""
# A run takes its scratch folder within moments of starting, so one that has none by now never will.
GRACE_SECONDS = 300
UNDER_WAY = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
UNFINISHED = [dg.DagsterRunStatus.QUEUED, *UNDER_WAY]


def _instance(folder: Path, on_terminal: bool = False) -> dg.DagsterInstance:
    # Dagster finds its settings by a pattern, which misses them under a folder with brackets in its name.
    overrides = yaml.safe_load((folder / "dagster.yaml").read_bytes())
    if on_terminal:
        # Dagster would divert the output to a file, which hides progress bars. An ephemeral instance does not.
        with dg.DagsterInstance.ephemeral() as ephemeral:
            manager = type(ephemeral.compute_log_manager)
        overrides["compute_logs"] = {"module": manager.__module__, "class": manager.__name__}
    return dg.DagsterInstance.local_temp(str(folder), overrides=overrides)


def _create(home: Home) -> None:
    # Made off to the side, because a kill would leave its databases with half their tables.
    with workspace(home) as scratch:
        draft = fresh(scratch)
        (draft / "dagster.yaml").write_text(CONFIG, encoding="utf-8")
        with _instance(draft) as instance:
            instance.get_runs_count()
            instance.all_asset_keys()
            instance.all_instigator_state()
        upgrade.stamp(draft)
        commit(draft, home / "dagster")


def open_instance(home: Home, on_terminal: bool = False) -> dg.DagsterInstance:
    home.require_plain_path()
    with home.lock("dagster"):
        upgrade.finish_swap(home)
        if not (home / "dagster").exists():
            _create(home)
        if not (home / "dagster" / "dagster.yaml").exists():
            files.write_bytes(home / "dagster" / "dagster.yaml", CONFIG.encode())
        upgrade.upgrade(home, _instance)
        return _instance(home / "dagster", on_terminal)


@contextmanager
def kept_open(home: Home, run_id: str) -> Iterator[None]:
    """Dagster connects anew for each event, and SQLite writes back its log whenever the last connection closes."""
    history = home / "dagster" / "history"
    with ExitStack() as stack:
        if (history / "runs" / "index.db").exists():  # there is none on PostgreSQL
            for path in (history / "runs.db", history / "runs" / "index.db", history / "runs" / f"{run_id}.db"):
                connection = stack.enter_context(closing(sqlite3.connect(path, timeout=60)))
                connection.execute("pragma journal_mode = wal")
                connection.execute("select 1 from sqlite_master").fetchall()
        yield


def recover(home: Home, instance: dg.DagsterInstance, grace_seconds: int = GRACE_SECONDS) -> None:
    """Close the runs whose process died, and clear away what they left."""
    recovery.settle(home)
    for folder in abandoned(home):
        if _close(instance, folder.name) and (home / "mlflow").exists():
            tracking.store.close_runs_of(home, settings.read(home), folder.name)
        shutil.rmtree(folder, ignore_errors=True)
    for record in instance.get_run_records(dg.RunsFilter(statuses=UNDER_WAY)):
        run_id, age = record.dagster_run.run_id, time.time() - record.update_timestamp.timestamp()
        if age > grace_seconds and not (home / "scratch" / run_id).exists():
            _close(instance, run_id)
    recovery.sweep(home)
    Memo(home).forget(recovery.CACHE_DAYS)


def _close(instance: dg.DagsterInstance, run_id: str) -> bool:
    """False if there is no such run."""
    run = instance.get_run_by_id(run_id)
    if run and not run.is_finished:
        # A run's own log is a database too, and a kill can leave it without tables.
        instance.run_storage.handle_run_event(run_id, dg.DagsterEvent("PIPELINE_FAILURE", run.job_name))
        instance.add_run_tags(run_id, {"solvigil/failure": "its process stopped before it finished"})
    return run is not None
