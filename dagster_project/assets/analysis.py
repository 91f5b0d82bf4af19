"""The assets after dbt. Each runs the step of its name, which is imported only when it is needed."""

from importlib import import_module
from pathlib import Path

import dagster as dg
from pydantic import Field

from dagster_project.assets import choices, describe
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Solvigil
from solvigil.config import quarters
from solvigil.returns.decisions import read_events


def _asset(
    module: str, name: str, group: str, deps: list[str], kinds: set[str], description: str
) -> dg.AssetsDefinition:
    @dg.asset(name=name, group_name=group, deps=deps, kinds=kinds, description=description, partitions_def=QUARTERS)
    def materialise(context: dg.AssetExecutionContext, solvigil: Solvigil) -> dg.MaterializeResult:
        step = getattr(import_module(f"solvigil.steps.{module}"), name)
        return dg.MaterializeResult(metadata=describe(solvigil.run(context).get(step)))

    return materialise


STEPS = [
    _asset(
        "peers",
        "fusion",
        "peer_groups",
        ["ratios", "flows", "filing_status"],
        {"pytorch"},
        "Each insurer's ratios, fused by an LSTM into a few channels.",
    ),
    _asset(
        "peers",
        "dtw_matrix",
        "peer_groups",
        ["fusion"],
        {"python"},
        "The DTW distance between every two insurers' fused trajectories.",
    ),
    _asset(
        "peers",
        "peer_groups",
        "peer_groups",
        ["dtw_matrix"],
        {"mlflow"},
        "DTW k-means groups, with names, stability, nearest peers and moves.",
    ),
    _asset("solvency", "selection", "solvency", ["ratios", "capital"], {"xgboost"}, "Boruta's decision on each input."),
    _asset(
        "solvency",
        "forecasts",
        "solvency",
        ["selection"],
        {"scikitlearn", "mlflow"},
        "The solvency ratio ahead with its interval, or the paper's ten same-period models.",
    ),
    _asset(
        "watchlist",
        "watchlist",
        "committee",
        ["forecasts", "latest_ratios", "filing_status"],
        {"pandas"},
        "Every insurer ranked, with its status and three main reasons.",
    ),
    _asset(
        "report",
        "report",
        "committee",
        ["watchlist", "peer_groups", "queries", "market"],
        {"plotly", "excel"},
        "The committee pack and its workbook, or the report on the published methods.",
    ),
]


@dg.asset(group_name="committee", deps=["report"], kinds={"parquet"}, partitions_def=QUARTERS)
def published(context: dg.AssetExecutionContext, solvigil: Solvigil) -> dg.MaterializeResult:
    """The quarter as readers see it. Everything appears at once, when its manifest is swapped."""
    from solvigil.steps.report import publish

    run = solvigil.run(context)
    result = publish(run)
    found = {"report": dg.MetadataValue.path(result.report), "tables": result["tables"], "remarks": result["remarks"]}
    return dg.MaterializeResult(metadata=choices(run.plan) | found | result["statuses"])


class Replay(dg.Config):
    events: str = Field(default="", description="A file with the columns insurer, date and event.")
    start: str = Field(default="", description="The first origin to score, such as 2023Q1.")


@dg.asset(group_name="validation", deps=["figures"], kinds={"mlflow"}, partitions_def=QUARTERS)
def backtest(context: dg.AssetExecutionContext, config: Replay, solvigil: Solvigil) -> dg.MaterializeResult:
    """Earlier quarters replayed with only what was known in each, and scored on what followed up to this one."""
    from solvigil.steps.backtest import publish

    events = read_events(Path(config.events)) if config.events else []
    output, _ = publish(solvigil.run(context), quarters.parse(config.start) if config.start else 0, events)
    return dg.MaterializeResult(metadata=describe(output))
