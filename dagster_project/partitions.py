"""One partition for each quarter in which somebody filed, keyed as `2023Q4`."""

import warnings
from typing import Any

import dagster as dg

from solvigil.config import quarters
from solvigil.plan import Market

QUARTERS = dg.DynamicPartitionsDefinition(name="quarter")


def quarterly_check(name: str, **details: Any) -> dg.AssetCheckSpec:
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.AssetCheckSpec(name, partitions_def=QUARTERS, **details)


def follow_returns(instance: dg.DagsterInstance, market: Market) -> None:
    """Tell Dagster of loads made without it, and of the quarters that they bring."""
    loads = [f"{load.number}: {load.file}" for load in market.loads]
    last = instance.get_latest_materialization_event(dg.AssetKey("figures"))
    told = last and last.asset_materialization and last.asset_materialization.metadata.get("loads")
    if not told or told.value != loads:
        instance.report_runless_asset_event(dg.AssetMaterialization("figures", metadata={"loads": loads}))
    _list_quarters(instance, market)


def _list_quarters(instance: dg.DagsterInstance, market: Market) -> None:
    """Dagster lists partitions in the order they were added, so those after a newly loaded quarter are added again."""
    wanted = [quarters.label(quarter) for quarter in market.calendar]
    with market.home.lock("partitions"):
        held = list(instance.get_dynamic_partitions("quarter"))
        same = next(
            (n for n, (a, b) in enumerate(zip(held, wanted, strict=False)) if a != b), min(len(held), len(wanted))
        )
        for key in held[same:]:
            instance.delete_dynamic_partition("quarter", key)
        if wanted[same:]:
            instance.add_dynamic_partitions("quarter", wanted[same:])
