"""Peer groups, formed within each sector."""

import dagster as dg
import pandas as pd

from dagster_project.assets.outcomes import materialised, skippable
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil import tracking
from solvigil.report import peer_pictures
from solvigil.stages import peers
from solvigil.stages.by_sector import each_sector, rows_of
from solvigil.stages.outcome import Outcome


@dg.asset(group_name="peer_groups", kinds={"pytorch", "mlflow"}, partitions_def=QUARTERS)
@skippable
def fusion(
    solvigil: dg.ResourceParam[Session], panel: pd.DataFrame, filing_status: pd.DataFrame, standing: pd.DataFrame
) -> dg.MaterializeResult:
    """Each insurer's ratios, fused by an LSTM into a few channels."""
    plan = solvigil.plan

    def fuse(sector: str) -> Outcome:
        own_standing, own_panel, status = rows_of(sector, standing, panel, filing_status)
        outcome = peers.fuse(own_panel, status, own_standing, plan)
        outcome.pictures["2-fused"] = peer_pictures.fusion(outcome.work)
        return outcome

    fused = each_sector(fuse, set(standing["sector"]), "Peer groups were skipped")
    tracker, options = solvigil.tracker(plan), plan.settings.peers.supervisory
    links = [tracking.peers.log_fusion(tracker, own, options, sector) for sector, own in fused.work.items()]
    return materialised(fused, plan, links)


@dg.asset(group_name="peer_groups", kinds={"python"}, partitions_def=QUARTERS)
@skippable
def dtw_matrix(solvigil: dg.ResourceParam[Session], fusion: Outcome) -> dg.MaterializeResult:
    """The DTW distance between every two insurers' fused trajectories."""

    def distances(sector: str) -> Outcome:
        fused = fusion.work[sector].work
        outcome = peers.distances(fused)
        outcome.pictures["3-dtw"] = peer_pictures.distances(fused.window.insurers, outcome.work)
        return outcome

    return materialised(each_sector(distances, fusion.need()), solvigil.plan)


@dg.asset(group_name="peer_groups", kinds={"mlflow"}, partitions_def=QUARTERS)
@skippable
def peer_groups(
    solvigil: dg.ResourceParam[Session],
    fusion: Outcome,
    dtw_matrix: Outcome,
    filing_status: pd.DataFrame,
    standing: pd.DataFrame,
) -> dg.MaterializeResult:
    """DTW k-means groups, with names, stability, nearest peers and moves."""
    plan, matrices = solvigil.plan, dtw_matrix.need()

    def group(sector: str) -> Outcome:
        fused, (_, status) = fusion.work[sector].work, rows_of(sector, standing, filing_status)
        outcome = peers.group(fused, matrices[sector].work, status, plan)
        outcome.pictures = peer_pictures.of_groups(fused, outcome.work)
        return outcome

    grouped = each_sector(group, matrices, "Peer groups were skipped")
    grouped.remarks += fusion.remarks  # on the sectors that it left out
    tracker, options = solvigil.tracker(plan), plan.settings.peers.supervisory
    links = [
        tracking.peers.log_clustering(tracker, own, matrices[sector], options, sector)
        for sector, own in grouped.work.items()
    ]
    return materialised(grouped, plan, links)
