"""The watchlist, the pack, and their publication."""

from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd

from dagster_project.assets.outcomes import materialised, published, skippable
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Session
from solvigil.letters import write_letters
from solvigil.publication import contents, editions
from solvigil.report.contents import PackContents
from solvigil.report.pack import pack
from solvigil.report.sheets import workbook
from solvigil.stages import watchlist as stage
from solvigil.stages.citations import cited_figures
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.evidence import Evidence, Particulars

# The warehouse's tables and the stages that the pack draws on.
REPORTED = ["panel", "standing", "filings", "latest_ratios", "queries", "market", "stress", "stress_summary"]
REPORTED += ["fusion", "peer_groups", "selection", "forecasts", "failure_probabilities", "watchlist", "citations"]
REPORTED += ["reserve_warning", "reserves"]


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
    reserves: Outcome,
    failure_probabilities: Outcome,
    earlier_quarters: Outcome,
) -> dg.MaterializeResult:
    """Every insurer ranked, with its status and main reasons."""
    outlook = forecasts.work and forecasts.work.forecasts
    known = Evidence(standing, panel, int_lineage, outlook, reserves.work)
    particulars = Particulars(latest_ratios, int_findings)
    outcome = stage.rank(known, particulars, earlier_quarters.work, solvigil.plan, failure_probabilities.work)
    return materialised(outcome, solvigil.plan)


@dg.asset(group_name="committee", kinds={"duckdb"}, partitions_def=QUARTERS)
@skippable
def citations(solvigil: dg.ResourceParam[Session], watchlist: Outcome, int_figures: Path) -> dg.MaterializeResult:
    """The filed figures behind each reason, with their cells."""
    return materialised(Outcome(tables={"citations": cited_figures(watchlist.need(), int_figures)}), solvigil.plan)


@dg.asset(
    group_name="committee",
    kinds={"plotly", "excel"},
    partitions_def=QUARTERS,
    ins={name: dg.AssetIn() for name in REPORTED},
)
def report(solvigil: dg.ResourceParam[Session], **upstreams: Any) -> dg.MaterializeResult:
    """The committee pack and its workbook."""
    outcomes = {name: each for name, each in upstreams.items() if isinstance(each, Outcome)}
    shown = PackContents(solvigil.plan, upstreams, contents.remarks(outcomes))
    return materialised(Outcome({"report.html": pack(shown), "report.xlsx": workbook(shown)}), solvigil.plan)


@dg.asset(group_name="committee", partitions_def=QUARTERS)
def letters(
    solvigil: dg.ResourceParam[Session], standing: pd.DataFrame, panel: pd.DataFrame, queries: pd.DataFrame
) -> dg.MaterializeResult:
    """A Word letter to each insurer that has something to answer."""
    written = write_letters(standing, panel, queries, solvigil.plan)
    return materialised(Outcome(written, notes={"letters": len(written)}), solvigil.plan)


@dg.asset(group_name="committee", kinds={"parquet"}, partitions_def=QUARTERS)
def publication(
    solvigil: dg.ResourceParam[Session],
    report: Outcome,
    letters: Outcome,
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
    reserve_warning: Outcome,
    reserves: Outcome,
    failure_probabilities: Outcome,
    watchlist: Outcome,
    citations: Outcome,
) -> dg.MaterializeResult:
    """The quarter as readers see it. Everything appears at once, when its manifest is swapped."""
    plan = solvigil.plan
    marts = {"ratios": ratios, "queries": queries, "flows": flows, "market": market, "filings": filings}
    marts |= {"stress": stress, "stress_summary": stress_summary}
    outcomes = {
        "peer_groups": peer_groups,
        "selection": selection,
        "forecasts": forecasts,
        "reserve_warning": reserve_warning,
        "reserves": reserves,
        "failure_probabilities": failure_probabilities,
        "watchlist": watchlist,
        "citations": citations,
    }
    edition = contents.edition(plan, outcomes, report.work | letters.work, marts)
    result = editions.publish(edition, plan, solvigil.scratch, solvigil.run.run_id)
    if result and not forecasts.skipped:
        solvigil.tracker(plan).register_champion(forecasts.notes["champion_run"])
    return published(result, plan)
