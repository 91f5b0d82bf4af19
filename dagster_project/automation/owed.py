"""The runs that are owed. They follow from the home as it stands, so a restart or an unlucky moment loses none."""

from collections import Counter
from datetime import datetime

import dagster as dg

from dagster_project.automation import schedule
from dagster_project.instance import UNFINISHED
from dagster_project.jobs import BY_METHOD
from dagster_project.resources import configured
from solvigil.home import files
from solvigil.plan import Market, Plan, Request
from solvigil.publication import results
from solvigil.publication.results import Result

INPUTS_TAG = "solvigil/inputs"
MAX_TRIES = 3


def after_arrivals(market: Market) -> list[Plan]:
    """The latest quarter that each inbox file brought, and every result that was computed without one of them."""
    brought = {max(set(load.quarters) & set(market.calendar), default=0) for load in market.loads if load.from_inbox}
    owed = _never_run(market, brought)
    for result in results.every(market.home):
        if result["kind"] != results.BACKTEST and _lacks_an_arrival(result, market) and result.staleness(market):
            owed.append(market.plan(result.request, result.quarter))  # it keeps the regime and seed that it had
    return owed


def _lacks_an_arrival(result: Result, market: Market) -> bool:
    if result.quarter not in market.calendar:
        return False
    loads = [load for load in market.loads if load.quarters[0] <= result.quarter]
    unseen = Counter(load.sha256 for load in loads) - Counter(file["sha256"] for file in result["files"])
    return any(load.from_inbox and load.sha256 in unseen for load in loads)


def after_missed_ticks(market: Market, now: datetime) -> list[Plan]:
    """The scheduled quarters that have no result, back to the tick before the home's first load."""
    first = schedule.last_due(datetime.fromisoformat(market.loads[0].loaded_at), market.settings)
    return _never_run(market, set(range(first, schedule.last_due(now, market.settings) + 1)))


def _never_run(market: Market, quarters: set[int]) -> list[Plan]:
    plans = [market.plan(Request(), quarter) for quarter in sorted(quarters & set(market.calendar))]
    return [plan for plan in plans if not results.find(plan)]


def requests(instance: dg.DagsterInstance, plans: list[Plan]) -> list[dg.RunRequest]:
    """A quarter under way is looked at again when it ends. One that keeps failing, or was cancelled, is left."""
    wanted = []
    for plan in {(plan.as_of, plan.method, plan.line): plan for plan in plans}.values():
        job = BY_METHOD[plan.method].name
        if instance.get_runs_count(dg.RunsFilter(None, job, UNFINISHED, {"dagster/partition": plan.period})):
            continue
        inputs = files.digest(plan.key, plan.market.loads[-1].key)
        tries = instance.get_runs(dg.RunsFilter(tags={INPUTS_TAG: inputs}))
        if len(tries) < MAX_TRIES and all(run.status != dg.DagsterRunStatus.CANCELED for run in tries):
            config = configured(plan.home, plan.request)
            wanted.append(dg.RunRequest(None, config, {INPUTS_TAG: inputs}, job, partition_key=plan.period))
    return wanted
