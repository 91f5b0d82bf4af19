"""Reserves: the warning, and the independent estimate."""

import dagster as dg
import pandas as pd

from dagster_project.assets.outcomes import materialised
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil import tracking
from solvigil.stages import reserves as stage
from solvigil.stages.outcome import Outcome


@dg.asset(group_name="reserves", kinds={"scikitlearn", "mlflow"}, partitions_def=QUARTERS)
def reserve_warning(
    solvigil: dg.ResourceParam[Session], reserve_development: pd.DataFrame, triangles: pd.DataFrame
) -> dg.MaterializeResult:
    """The chance that next year's development exceeds a tenth of reserves, and its likely size."""
    plan = solvigil.plan
    outcome = stage.warn(reserve_development, triangles, plan, solvigil.memo.spread)
    links = [] if outcome.skipped else tracking.reserves.log_candidates(solvigil.tracker(plan), outcome)
    return materialised(outcome, plan, links)


@dg.asset(group_name="reserves", kinds={"pandas"}, partitions_def=QUARTERS)
def reserves(
    solvigil: dg.ResourceParam[Session],
    reserve_development: pd.DataFrame,
    triangles: pd.DataFrame,
    panel: pd.DataFrame,
    reserve_warning: Outcome,
) -> dg.MaterializeResult:
    """Booked reserves beside chain ladder and Bornhuetter-Ferguson estimates, with the warning and what is at stake."""
    outcome = stage.review(reserve_development, triangles, panel, reserve_warning, solvigil.memo.spread)
    return materialised(outcome, solvigil.plan)
