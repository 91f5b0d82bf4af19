"""dbt's seeds and models as assets, and its data tests as their checks."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets

from dagster_project.assets.outcomes import PREVIEW_ROWS, choices, preview
from dagster_project.io_manager import CacheIOManager
from dagster_project.partitions import QUARTERS, quarterly_check
from dagster_project.resources import Session
from solvigil.warehouse import outputs, project, quarter


class Translator(DagsterDbtTranslator):
    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        """Every source is written from the home, for which the asset `figures` stands."""
        is_source = dbt_resource_props["resource_type"] == "source"
        return dg.AssetKey("figures" if is_source else dbt_resource_props["name"])

    def get_asset_check_spec(self, *arguments: Any, **named: Any) -> dg.AssetCheckSpec | None:
        """A test passes or fails for one quarter."""
        if not (spec := super().get_asset_check_spec(*arguments, **named)):
            return None
        kept = ("description", "additional_deps", "blocking", "metadata")
        return quarterly_check(spec.name, asset=spec.asset_key, **{name: getattr(spec, name) for name in kept})

    def get_group_name(self, dbt_resource_props: Mapping[str, Any]) -> str:
        """Each folder is a layer, which reads only from those before it."""
        return f"dbt_{Path(dbt_resource_props['original_file_path']).parent.name}"


@dbt_assets(
    manifest=project.manifest(),
    partitions_def=QUARTERS,
    dagster_dbt_translator=Translator(DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True)),
)
def dbt_build(
    context: dg.AssetExecutionContext, solvigil: dg.ResourceParam[Session], io_manager: dg.ResourceParam[CacheIOManager]
) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
    # The warehouse lasts for one run, so the whole project is built whichever part is selected.
    plan = solvigil.plan
    try:
        with quarter.built(plan, solvigil.scratch, solvigil.warm_up) as (warehouse, results):
            for name, _, seconds in results:
                if dg.AssetKey(name) in context.selected_asset_keys:
                    metadata = choices(plan) | {"seconds": seconds}
                    if name in outputs.QUERIES:
                        table = warehouse.sql(outputs.QUERIES[name])
                        io_manager.store_table(name, table)
                        metadata["dagster/row_count"] = len(warehouse.table(name))
                        metadata["preview"] = preview(table.limit(PREVIEW_ROWS).df())
                    yield dg.MaterializeResult(asset_key=name, metadata=metadata)
    except project.BuildFailed as failure:
        yield from _checks(context, failure.results)
        raise
    if "earlier_quarters" in context.job_def.graph.node_dict:
        solvigil.look_back_early()
    yield from _checks(context, results)


def _checks(context: dg.AssetExecutionContext, results: list[project.NodeResult]) -> Iterator[dg.AssetCheckResult]:
    statuses = {result.name: result.status for result in results}
    for key in sorted(context.selected_asset_check_keys):
        if statuses.get(key.name, "skipped") != "skipped":
            yield dg.AssetCheckResult(passed=statuses[key.name] == "pass", asset_key=key.asset_key, check_name=key.name)
