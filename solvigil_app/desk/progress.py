"""How far each run has got, read from Dagster, whoever launched it."""

from dataclasses import dataclass

import dagster as dg

from dagster_project.instance import UNDER_WAY
from solvigil_app.desk.worker import Worker

DOING = {
    "figures": "Loading from the inbox",
    "dbt_build": "Checking the returns and computing ratios",
    "rules": "Counting the queries",
    "failure_selection": "Learning from past failures",
    "failure_probabilities": "Learning from past failures",
    "reserve_warning": "Reviewing reserves",
    "reserves": "Reviewing reserves",
    "letters": "Writing the letters",
    "citations": "Finding the cells behind each reason",
    "earlier_quarters": "Looking back at earlier quarters",
    "fusion": "Finding peer groups",
    "dtw_matrix": "Finding peer groups",
    "peer_groups": "Finding peer groups",
    "selection": "Fitting the forecasts",
    "forecasts": "Forecasting solvency",
    "watchlist": "Ranking the insurers",
    "report": "Writing the pack",
    "publication": "Publishing",
}


@dataclass(frozen=True)
class Progress:
    doing: str
    quarter: str = ""
    run_id: str = ""
    done: int = 0
    steps: int = 1


def under_way(instance: dg.DagsterInstance, worker: Worker) -> list[Progress]:
    found = [_progress(instance, run) for run in instance.get_runs(dg.RunsFilter(statuses=UNDER_WAY))]
    return [Progress("Getting ready")] if worker.is_busy and not found else found


def _progress(instance: dg.DagsterInstance, run: dg.DagsterRun) -> Progress:
    begun = sorted(instance.get_run_step_stats(run.run_id), key=lambda step: step.start_time or 0)
    step = begun[-1].step_key if begun else ""
    snapshot = run.execution_plan_snapshot_id
    return Progress(
        DOING.get(step, f"Working on {step.replace('_', ' ')}") if step else "Getting ready",
        run.tags.get("dagster/partition", ""),
        run.run_id,
        sum(step.end_time is not None for step in begun),
        len(instance.get_execution_plan_snapshot(snapshot).steps) if snapshot else 1,
    )
