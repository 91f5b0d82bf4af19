"""The inbox sensor. It loads what has arrived, launches the runs that are owed, and shows what is wrong."""

import json
from datetime import UTC, datetime, timedelta
from typing import Any

import dagster as dg

from dagster_project.assets.outcomes import evaluation
from dagster_project.assets.returns import health
from dagster_project.automation import owed, schedule
from dagster_project.instance import UNFINISHED, recover
from dagster_project.jobs import BY_METHOD, load_job
from dagster_project.partitions import follow_returns
from solvigil import UserError
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.plan import Market
from solvigil.publication import results
from solvigil.returns import inbox, ledger

SCHEDULES_TURN = timedelta(minutes=10)  # how long a tick is left to the schedule itself


@dg.sensor(
    name="inbox",
    jobs=[load_job, *BY_METHOD.values()],
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def inbox_sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
    """Loads files dropped in the home's inbox, renews the quarters that they affect, and makes up missed ticks."""
    home, instance, cursor = Home.at().require(), context.instance, json.loads(context.cursor or "{}")
    _report_health(home, instance)
    requests, reason = [], "Nothing new in the inbox."
    try:
        requests += _load(home, instance, cursor)
        recover(home, instance)
        requests += _renew(home, instance)
    except UserError as fault:
        # A failed tick stands out, but it forgets the cursor, without which no waiting file would ever settle.
        if not cursor.get("files"):
            raise dg.Failure(str(fault)) from None
        reason = str(fault)
    return dg.SensorResult(requests, skip_reason=None if requests else reason, cursor=json.dumps(cursor))


def _load(home: Home, instance: dg.DagsterInstance, cursor: dict[str, Any]) -> list[dg.RunRequest]:
    now = inbox.waiting(home)
    ready, cursor["files"] = inbox.settled(home, now, cursor.get("files", {})), now
    if not ready or instance.get_runs_count(dg.RunsFilter(job_name=load_job.name, statuses=UNFINISHED)):
        return []
    # A load that was killed or ran out of disk is tried again. Dagster drops a request whose key it has seen.
    key = files.digest([(name, now[name]) for name in ready])
    cursor["tries"] = {key: min(owed.MAX_TRIES, cursor.get("tries", {}).get(key, 0) + 1)}
    config = {"ops": {"figures": {"config": {"files": ready}}}}
    return [dg.RunRequest(f"{key}-{cursor['tries'][key]}", config, job_name=load_job.name)]


def _renew(home: Home, instance: dg.DagsterInstance) -> list[dg.RunRequest]:
    if not ledger.standing(ledger.read(home)):
        return []
    market = Market.read(home)
    follow_returns(instance, market)
    plans = owed.after_arrivals(market)
    if schedule.is_running(instance):
        plans += owed.after_missed_ticks(market, datetime.now(UTC) - SCHEDULES_TURN)
    return owed.requests(instance, plans)


def _report_health(home: Home, instance: dg.DagsterInstance) -> None:
    """Told to the instance directly, so that a tick which then fails has still said why."""
    checks = {dg.AssetCheckKey(dg.AssetKey("figures"), str(check.check_name)): check for check in health(home)}
    told = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(checks))
    for key, check in checks.items():
        last = told[key].evaluation if key in told else None
        if last and (last.description, last.metadata) == (check.description, check.metadata):
            continue
        instance.report_runless_asset_event(evaluation(check))
        for result in results.every(home):
            if result.name in check.metadata:
                asset = "publication" if result["method"] == "supervisory" else "papers_publication"
                mark = {f"stale: {result.name}": check.metadata[result.name]}
                instance.report_runless_asset_event(
                    dg.AssetObservation(asset, partition=result["as_of"], metadata=mark)
                )
