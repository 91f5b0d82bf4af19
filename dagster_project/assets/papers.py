"""The two papers, as they were published."""

from functools import partial

import dagster as dg

from dagster_project.assets.outcomes import materialised, published, skippable
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil import tracking
from solvigil.publication import contents, editions
from solvigil.report import peer_pictures, solvency_pictures
from solvigil.report.papers import papers_report as write_report
from solvigil.stages import papers, peers
from solvigil.stages.outcome import Outcome
from solvigil.warehouse import outputs, quarter


@dg.asset(group_name="papers_input", deps=["figures"], kinds={"dbt", "duckdb"}, partitions_def=QUARTERS)
def as_filed(solvigil: dg.ResourceParam[Session]) -> dg.MaterializeResult:
    """The dbt project built on the figures as filed: nothing is quarantined, and no renamed insurers are joined."""
    plan = solvigil.papers_plan
    with quarter.built(plan, solvigil.scratch, partial(peers.warm_up, plan)) as (warehouse, _):
        tables = {name: warehouse.sql(query).to_arrow_table() for name, query in outputs.QUERIES.items()}
    return materialised(Outcome(tables), plan)


@dg.asset(group_name="clustering_paper", kinds={"pandas"}, partitions_def=QUARTERS)
@skippable
def published_ratios(solvigil: dg.ResourceParam[Session], as_filed: Outcome) -> dg.MaterializeResult:
    """The clustering paper's seven ratios, with zero for whatever is missing."""
    outcome = papers.seven_ratios(as_filed.work["panel"].to_pandas())
    outcome.pictures["1-ratio-series"] = peer_pictures.ratio_series(outcome.work)
    return materialised(outcome, solvigil.papers_plan)


@dg.asset(group_name="clustering_paper", kinds={"pytorch", "mlflow"}, partitions_def=QUARTERS)
@skippable
def lstm_fusion(solvigil: dg.ResourceParam[Session], published_ratios: Outcome) -> dg.MaterializeResult:
    """The seven ratios fused by an LSTM into one series for each insurer."""
    plan = solvigil.papers_plan
    outcome = papers.fuse(published_ratios.need(), plan)
    outcome.pictures = published_ratios.pictures | {"2-fused": peer_pictures.fusion(outcome.work)}
    link = tracking.peers.log_fusion(solvigil.tracker(plan), outcome, plan.settings.peers.published)
    return materialised(outcome, plan, [link])


@dg.asset(group_name="clustering_paper", kinds={"python"}, partitions_def=QUARTERS)
@skippable
def published_dtw_matrix(solvigil: dg.ResourceParam[Session], lstm_fusion: Outcome) -> dg.MaterializeResult:
    """The DTW distance between every two insurers' fused series."""
    outcome = peers.distances(lstm_fusion.need())
    outcome.pictures["3-dtw"] = peer_pictures.distances(lstm_fusion.work.window.insurers, outcome.work)
    return materialised(outcome, solvigil.papers_plan)


@dg.asset(group_name="clustering_paper", kinds={"mlflow"}, partitions_def=QUARTERS)
@skippable
def clusters(
    solvigil: dg.ResourceParam[Session], as_filed: Outcome, lstm_fusion: Outcome, published_dtw_matrix: Outcome
) -> dg.MaterializeResult:
    """Four groups by DTW k-means, beside the silhouette and elbow curves."""
    plan, status = solvigil.papers_plan, as_filed.work["filing_status"].to_pandas()
    outcome = papers.cluster(lstm_fusion.need(), published_dtw_matrix.need(), status, plan)
    outcome.pictures = peer_pictures.of_groups(lstm_fusion.work, outcome.work)
    options = plan.settings.peers.published
    link = tracking.peers.log_clustering(solvigil.tracker(plan), outcome, published_dtw_matrix, options)
    return materialised(outcome, plan, [link])


@dg.asset(group_name="solvency_paper", kinds={"pandas"}, partitions_def=QUARTERS)
@skippable
def solvency_ratios(solvigil: dg.ResourceParam[Session], as_filed: Outcome) -> dg.MaterializeResult:
    """The solvency paper's 22 ratios, with the last twelve months set aside as the test."""
    plan = solvigil.papers_plan
    return materialised(papers.split(as_filed.work["panel"].to_pandas(), plan), plan)


@dg.asset(group_name="solvency_paper", kinds={"scikitlearn"}, partitions_def=QUARTERS)
@skippable
def boruta(solvigil: dg.ResourceParam[Session], solvency_ratios: Outcome) -> dg.MaterializeResult:
    """Boruta's decision on each ratio."""
    outcome = papers.boruta(solvency_ratios.need(), solvigil.papers_plan)
    outcome.pictures["6-boruta"] = solvency_pictures.decisions(outcome.tables["selection"])
    return materialised(outcome, solvigil.papers_plan)


@dg.asset(group_name="solvency_paper", kinds={"scikitlearn", "xgboost"}, partitions_def=QUARTERS)
@skippable
def learners(solvigil: dg.ResourceParam[Session], solvency_ratios: Outcome, boruta: Outcome) -> dg.MaterializeResult:
    """Each learner searched on all the ratios, then fitted on all of them and on Boruta's."""
    outcome = papers.fit(solvency_ratios.need(), boruta.need(), solvigil.papers_plan)
    outcome.pictures["7-curves"] = solvency_pictures.curves(outcome.work)
    return materialised(outcome, solvigil.papers_plan)


@dg.asset(group_name="solvency_paper", kinds={"mlflow"}, partitions_def=QUARTERS)
@skippable
def scores(
    solvigil: dg.ResourceParam[Session], solvency_ratios: Outcome, boruta: Outcome, learners: Outcome
) -> dg.MaterializeResult:
    """Each model's errors, and the stages that it gives the test returns."""
    plan, fits = solvigil.papers_plan, learners.need()
    outcome = papers.score(solvency_ratios.need(), fits, plan)
    outcome.pictures = learners.pictures | {"8-stages": solvency_pictures.stages(fits, outcome.work, plan.regime)}
    tracker = solvigil.tracker(plan)
    links = [tracking.solvency.log_published(tracker, fit, boruta, outcome.pictures) for fit in fits]
    return materialised(outcome, plan, links)


@dg.asset(group_name="papers_report", kinds={"parquet"}, partitions_def=QUARTERS)
def papers_publication(
    solvigil: dg.ResourceParam[Session],
    as_filed: Outcome,
    published_ratios: Outcome,
    lstm_fusion: Outcome,
    published_dtw_matrix: Outcome,
    clusters: Outcome,
    solvency_ratios: Outcome,
    boruta: Outcome,
    scores: Outcome,
) -> dg.MaterializeResult:
    """The report on both papers and its tables, published apart from the supervisory results."""
    plan = solvigil.papers_plan
    outcomes = {
        "published_ratios": published_ratios,
        "fusion": lstm_fusion,
        "dtw_matrix": published_dtw_matrix,
        "peer_groups": clusters,
        "solvency_ratios": solvency_ratios,
        "selection": boruta,
        "forecasts": scores,
        "watchlist": Outcome(skipped="the published methods rank nobody"),
    }
    reports = {"report.html": write_report(plan, outcomes, contents.remarks(outcomes))}
    edition = contents.edition(plan, outcomes, reports, {name: as_filed.work[name] for name in outputs.PUBLISHED})
    return published(editions.publish(edition, plan, solvigil.scratch, solvigil.run.run_id), plan)
