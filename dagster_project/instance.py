"""The home's Dagster instance, and the closing of runs whose process died."""

import time
from pathlib import Path

import dagster as dg
import yaml

from solvigil.home.folder import Home
from solvigil.home.scratch import commit, fresh, workspace
from solvigil.publication import recovery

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
"""
# A run takes its scratch folder within moments of starting, so one that has none by now never will.
GRACE_SECONDS = 300
_UNCAPTURED = {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
_UNDER_WAY = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def _instance(folder: Path, on_terminal: bool = False) -> dg.DagsterInstance:
    # Dagster finds its settings by a pattern, which misses them under a folder with brackets in its name.
    settings = yaml.safe_load((folder / "dagster.yaml").read_bytes())
    if not settings.keys() & {"storage", "event_log_storage"}:
        config = {"base_dir": str(folder / "history" / "runs")}
        settings["event_log_storage"] = {"module": "dagster_project.event_log", "class": "EventLog", "config": config}
    if on_terminal:  # Dagster would divert the output to a file, which hides progress bars
        settings["compute_logs"] = _UNCAPTURED
    return dg.DagsterInstance.local_temp(str(folder), overrides=settings)


def open_instance(home: Home, on_terminal: bool = False) -> dg.DagsterInstance:
    if not (home / "dagster").exists():
        # Made off to the side, because a kill would leave its databases with half their tables.
        with workspace(home) as scratch:
            draft = fresh(scratch)
            (draft / "dagster.yaml").write_text(CONFIG, encoding="utf-8")
            with _instance(draft) as instance:
                instance.get_runs_count()
                instance.all_asset_keys()
                instance.all_instigator_state()
            commit(draft, home / "dagster")
    with home.lock("dagster"):
        return _instance(home / "dagster", on_terminal)


def recover(home: Home, instance: dg.DagsterInstance) -> None:
    def close(run_id: str) -> bool:
        run = instance.get_run_by_id(run_id)
        if run and not run.is_finished:
            # A run's own log is a database too, and a kill can leave it without tables.
            instance.run_storage.handle_run_event(run_id, dg.DagsterEvent("PIPELINE_FAILURE", run.job_name))
            instance.add_run_tags(run_id, {"solvigil/failure": "its process stopped before it finished"})
        return run is not None

    recovery.recover(home, close)
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDER_WAY)):
        run_id = record.dagster_run.run_id
        if (
            record.update_timestamp.timestamp() < time.time() - GRACE_SECONDS
            and not (home / "scratch" / run_id).exists()
        ):
            close(run_id)
