"""The inbox sensor. It loads what has arrived, renews what that affects, and shows what is stale."""

import json
from typing import Any

import dagster as dg

from dagster_project.assets.returns import freshness
from dagster_project.instance import recover
from dagster_project.jobs import BY_METHOD, load_job
from dagster_project.partitions import follow_returns
from dagster_project.resources import configured
from solvigil import UserError
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.plan import Market, Plan, Request
from solvigil.publication import results
from solvigil.returns import inbox
from solvigil.returns.ledger import Load


def affected(market: Market, arrivals: list[Load]) -> list[Plan]:
    """The latest quarter that each arrival brings, and every published result that they have made stale."""
    plans = []
    for load in arrivals:
        if filed := [quarter for quarter in load.quarters if quarter in market.calendar]:
            plans.append(market.plan(Request(), filed[-1]))
    for result in results.every(market.home) if arrivals else ():
        quarter = result.quarter
        if result["kind"] != results.BACKTEST and quarter in market.calendar and "returns" in result.staleness(market):
            plans.append(market.plan(result.request, quarter))
    # A result keeps the regime and seed that it was run with.
    unique = {(plan.as_of, plan.method, plan.line): plan for plan in plans}.values()
    return [plan for plan in unique if not (found := results.find(plan)) or found.staleness(market)]


def _staleness(market: Market, state: dict[str, Any]) -> list[Any]:
    check = freshness(market)
    if check.description == state.get("freshness"):
        return []
    state["freshness"] = check.description
    evaluation = dg.AssetCheckEvaluation(
        dg.AssetKey("figures"),
        "results_are_current",
        check.passed,
        check.metadata,
        severity=check.severity,
        description=check.description,
    )
    marks = [
        dg.AssetObservation(
            "publication" if result["method"] == "supervisory" else "papers_publication",
            partition=result["as_of"],
            metadata={f"stale: {result.name}": check.metadata[result.name]},
        )
        for result in results.every(market.home)
        if result.name in check.metadata
    ]
    return [evaluation, *marks]


@dg.sensor(
    name="inbox",
    jobs=[load_job, *BY_METHOD.values()],
    minimum_interval_seconds=10,
    default_status=dg.DefaultSensorStatus.RUNNING,
)
def inbox_sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
    """Loads files dropped in the home's inbox, and refreshes the quarters that they affect."""
    home, state = Home.at(), json.loads(context.cursor or "{}")
    requests, events, reason = [], [], "Nothing new in the inbox."
    try:
        recover(home.require(), context.instance)
        now = inbox.waiting(home)
        ready, state["files"] = inbox.settled(home, now, state.get("files", {})), now
        loads = context.instance.get_run_records(dg.RunsFilter(job_name=load_job.name), limit=1)
        if ready and all(record.dagster_run.is_finished for record in loads):
            # A load that was killed or ran out of disk is tried again, up to three times for the same files.
            key = files.digest([(name, now[name]) for name in ready])
            state["tries"] = {key: min(3, state.get("tries", {}).get(key, 0) + 1)}
            config = {"ops": {"figures": {"config": {"files": ready}}}}
            requests.append(dg.RunRequest(f"{key}-{state['tries'][key]}", config, job_name=load_job.name))

        market = Market.read(home)
        follow_returns(context.instance, market)
        arrivals = [load for load in market.loads if load.from_inbox and load.number > state.get("load", 0)]
        for plan in affected(market, arrivals):
            config = configured(home, plan.request)
            requests.append(
                dg.RunRequest(run_config=config, job_name=BY_METHOD[plan.method].name, partition_key=plan.period)
            )
        state["load"] = max(state.get("load", 0), market.loads[-1].number)
        events = _staleness(market, state)
    except UserError as error:
        reason = str(error)
    return dg.SensorResult(
        requests, skip_reason=None if requests else reason, cursor=json.dumps(state), asset_events=events
    )
