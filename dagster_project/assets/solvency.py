"""The solvency forecast."""

import dagster as dg
import pandas as pd

from dagster_project.assets.outcomes import materialised, skippable
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil import tracking
from solvigil.report import solvency_pictures
from solvigil.stages import solvency
from solvigil.stages.outcome import Outcome


@dg.asset(group_name="solvency", kinds={"xgboost", "scikitlearn"}, partitions_def=QUARTERS)
@skippable
def selection(solvigil: dg.ResourceParam[Session], panel: pd.DataFrame) -> dg.MaterializeResult:
    """Boruta's decision on each input, and the candidates fitted on them at each recent year end."""
    outcome = solvency.select(panel, solvigil.plan, solvigil.memo.spread)
    if not outcome.skipped:
        outcome.pictures["6-boruta"] = solvency_pictures.decisions(outcome.tables["selection"])
    return materialised(outcome, solvigil.plan)


@dg.asset(group_name="solvency", kinds={"scikitlearn", "mlflow"}, partitions_def=QUARTERS)
@skippable
def forecasts(
    solvigil: dg.ResourceParam[Session], panel: pd.DataFrame, filing_status: pd.DataFrame, selection: Outcome
) -> dg.MaterializeResult:
    """The solvency ratio a year ahead with its interval, from whichever candidate has earned it."""
    plan = solvigil.plan
    outcome = solvency.predict(panel, filing_status, selection.work or {}, plan, solvigil.memo.spread)
    links = tracking.solvency.log_candidates(solvigil.tracker(plan), outcome, selection)
    outcome.notes["champion_run"] = links[0].run
    return materialised(outcome, plan, links)
