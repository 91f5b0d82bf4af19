"""Peer groups."""

import dagster as dg
import pandas as pd

from dagster_project.assets.outcomes import materialised, skippable
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil.report import peer_pictures
from solvigil.stages import peers
from solvigil.stages.outcome import Outcome
from solvigil.tracking.peers import log_clustering, log_fusion


@dg.asset(group_name="peer_groups", kinds={"pytorch", "mlflow"}, partitions_def=QUARTERS)
@skippable
def fusion(
    solvigil: dg.ResourceParam[Session], panel: pd.DataFrame, filing_status: pd.DataFrame, standing: pd.DataFrame
) -> dg.MaterializeResult:
    """Each insurer's ratios, fused by an LSTM into a few channels."""
    plan = solvigil.plan
    outcome = peers.fuse(panel, filing_status, standing, plan)
    outcome.pictures["2-fused"] = peer_pictures.fusion(outcome.work)
    link = log_fusion(solvigil.tracker(plan), outcome, plan.settings.peers.supervisory)
    return materialised(outcome, plan, [link])


@dg.asset(group_name="peer_groups", kinds={"python"}, partitions_def=QUARTERS)
@skippable
def dtw_matrix(solvigil: dg.ResourceParam[Session], fusion: Outcome) -> dg.MaterializeResult:
    """The DTW distance between every two insurers' fused trajectories."""
    outcome = peers.distances(fusion.need())
    outcome.pictures["3-dtw"] = peer_pictures.distances(fusion.work.window.insurers, outcome.work)
    return materialised(outcome, solvigil.plan)


@dg.asset(group_name="peer_groups", kinds={"mlflow"}, partitions_def=QUARTERS)
@skippable
def peer_groups(
    solvigil: dg.ResourceParam[Session], fusion: Outcome, dtw_matrix: Outcome, filing_status: pd.DataFrame
) -> dg.MaterializeResult:
    """DTW k-means groups, with names, stability, nearest peers and moves."""
    plan = solvigil.plan
    outcome = peers.group(fusion.need(), dtw_matrix.need(), filing_status, plan)
    outcome.pictures = peer_pictures.of_groups(fusion.work, outcome.work)
    link = log_clustering(solvigil.tracker(plan), outcome, dtw_matrix, plan.settings.peers.supervisory)
    return materialised(outcome, plan, [link])
