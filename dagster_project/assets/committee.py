"""The watchlist, the pack, and their publication."""

from pathlib import Path

import dagster as dg
import pandas as pd

from dagster_project.assets.outcomes import materialised, published, skippable
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil.publication import contents, editions
from solvigil.report.contents import PackContents
from solvigil.report.pack import pack
from solvigil.report.workbook import workbook
from solvigil.stages import watchlist as stage
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.evidence import Evidence


@dg.asset(group_name="committee", deps=["figures"], kinds={"duckdb"}, partitions_def=QUARTERS)
def earlier_quarters(solvigil: dg.ResourceParam[Session], forecasts: Outcome) -> dg.MaterializeResult:
    """The watchlist of the quarter before this one, from what was known then."""
    return materialised(stage.look_back(solvigil.history, forecasts.work and forecasts.work.forecasts), solvigil.plan)


@dg.asset(group_name="committee", kinds={"pandas"}, partitions_def=QUARTERS)
@skippable
def watchlist(
    solvigil: dg.ResourceParam[Session],
    standing: pd.DataFrame,
    panel: pd.DataFrame,
    latest_ratios: pd.DataFrame,
    int_findings: pd.DataFrame,
    int_lineage: pd.DataFrame,
    forecasts: Outcome,
    failure_probabilities: Outcome,
    earlier_quarters: Outcome,
) -> dg.MaterializeResult:
    """Every insurer ranked, with its status and main reasons."""
    known = Evidence(
        standing, panel, latest_ratios, int_findings, int_lineage, forecasts.work and forecasts.work.forecasts
    )
    outcome = stage.rank(known, earlier_quarters.work, solvigil.plan, failure_probabilities.work)
    return materialised(outcome, solvigil.plan)


@dg.asset(group_name="committee", kinds={"plotly", "excel"}, partitions_def=QUARTERS)
def report(
    solvigil: dg.ResourceParam[Session],
    panel: pd.DataFrame,
    filing_status: pd.DataFrame,
    filings: pd.DataFrame,
    latest_ratios: pd.DataFrame,
    queries: pd.DataFrame,
    market: pd.DataFrame,
    fusion: Outcome,
    peer_groups: Outcome,
    selection: Outcome,
    forecasts: Outcome,
    failure_probabilities: Outcome,
    watchlist: Outcome,
) -> dg.MaterializeResult:
    """The committee pack and its workbook."""
    tables = {
        "panel": panel,
        "filing_status": filing_status,
        "filings": filings,
        "latest_ratios": latest_ratios,
        "queries": queries,
        "market": market,
    }
    outcomes = {
        "fusion": fusion,
        "peer_groups": peer_groups,
        "selection": selection,
        "forecasts": forecasts,
        "failure_probabilities": failure_probabilities,
        "watchlist": watchlist,
    }
    pack_contents = PackContents(solvigil.plan, tables, outcomes, contents.remarks(outcomes))
    return materialised(
        Outcome({"report.html": pack(pack_contents), "report.xlsx": workbook(pack_contents)}), solvigil.plan
    )


@dg.asset(group_name="committee", kinds={"parquet"}, partitions_def=QUARTERS)
def publication(
    solvigil: dg.ResourceParam[Session],
    report: Outcome,
    ratios: Path,
    queries: Path,
    flows: Path,
    market: Path,
    filings: Path,
    stress: Path,
    stress_summary: Path,
    peer_groups: Outcome,
    selection: Outcome,
    forecasts: Outcome,
    failure_probabilities: Outcome,
    watchlist: Outcome,
) -> dg.MaterializeResult:
    """The quarter as readers see it. Everything appears at once, when its manifest is swapped."""
    plan = solvigil.plan
    marts = {"ratios": ratios, "queries": queries, "flows": flows, "market": market, "filings": filings}
    marts |= {"stress": stress, "stress_summary": stress_summary}
    outcomes = {
        "peer_groups": peer_groups,
        "selection": selection,
        "forecasts": forecasts,
        "failure_probabilities": failure_probabilities,
        "watchlist": watchlist,
    }
    edition = contents.edition(plan, outcomes, report.work, marts)
    result = editions.publish(edition, plan, solvigil.scratch, solvigil.run.run_id)
    if result and not forecasts.skipped:
        solvigil.tracker(plan).register_champion(forecasts.notes["champion_run"])
    return published(result, plan)
