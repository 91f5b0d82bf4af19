"""The chance of failure, learned from the home's events."""

import dagster as dg
import pandas as pd

from dagster_project.assets.outcomes import materialised
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil import tracking
from solvigil.report import solvency_pictures
from solvigil.stages import failures
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.evidence import Evidence


@dg.asset(group_name="failures", kinds={"xgboost", "scikitlearn"}, partitions_def=QUARTERS)
def failure_selection(
    solvigil: dg.ResourceParam[Session], standing: pd.DataFrame, panel: pd.DataFrame, int_lineage: pd.DataFrame
) -> dg.MaterializeResult:
    """Past scores beside the failures that followed, with Boruta and the learners fitted at each recent year end."""
    plan, evidence = solvigil.plan, Evidence(standing, panel, int_lineage)
    outcome = failures.select(evidence, plan.events, plan, solvigil.memo.spread)
    if "failure_selection" in outcome.tables:
        outcome.pictures["6-boruta"] = solvency_pictures.decisions(outcome.tables["failure_selection"])
    return materialised(outcome, plan)


@dg.asset(group_name="failures", kinds={"scikitlearn", "mlflow"}, partitions_def=QUARTERS)
def failure_probabilities(solvigil: dg.ResourceParam[Session], failure_selection: Outcome) -> dg.MaterializeResult:
    """The chance of failing within two years, from the calibrated score or a learner that has beaten it."""
    plan = solvigil.plan
    outcome = failures.predict(failure_selection, plan)
    tracker = solvigil.tracker(plan)
    links = [] if outcome.skipped else tracking.failures.log_candidates(tracker, outcome, failure_selection)
    return materialised(outcome, plan, links)
