"""The backtest."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from dagster_project.assets.outcomes import materialised
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil import tracking
from solvigil.config import quarters
from solvigil.home import files
from solvigil.publication import editions, results
from solvigil.report.validation import page
from solvigil.returns.decisions import read_events
from solvigil.stages.backtest import replay


class Replay(dg.Config):
    events: str = Field(
        default="", description="A file with the columns insurer, date and event, in place of events.csv."
    )
    start: str = Field(default="", description="The first origin to score, such as 2023Q1.")


@dg.asset(group_name="validation", deps=["figures"], kinds={"mlflow"}, partitions_def=QUARTERS)
def backtest(solvigil: dg.ResourceParam[Session], config: Replay) -> dg.MaterializeResult:
    """Earlier quarters replayed with only what was known in each, and scored on what followed."""
    plan = solvigil.plan
    events = read_events(Path(config.events)) if config.events else plan.market.events
    start = quarters.parse(config.start) if config.start else 0
    outcome = replay(solvigil.history, start, events)
    key = files.digest(plan.key, start, events)
    reports = {"report.html": page(outcome, plan)}
    edition = editions.Edition(
        results.BACKTEST, key, outcome.tables, reports, outcome.notes["missing"], outcome.remarks
    )
    editions.publish(edition, plan, solvigil.scratch, solvigil.run.run_id)
    tracker = solvigil.tracker(plan)
    logs = tracking.solvency.log_backtest, tracking.failures.log_warnings, tracking.reserves.log_reserve_backtest
    links = [link for log in logs for link in log(tracker, outcome)]
    return materialised(outcome, plan, links)
