"""dbt's seeds and models as assets, and its data tests as their checks."""

from collections.abc import Iterator

import dagster as dg

from dagster_project.assets import choices, preview
from dagster_project.partitions import QUARTERS
from dagster_project.resources import Solvigil
from solvigil.steps.warehouse import ratios
from solvigil.warehouse import project

NODES = project.nodes()


def _spec(node: project.Node) -> dg.AssetSpec:
    return dg.AssetSpec(
        node["name"],
        deps=node["parents"] + ["figures"] * node["reads_figures"],
        description=node["description"] + f"\n\n```sql\n{node['source']}\n```" * (node["kind"] == "model"),
        group_name="dbt_checks" if node["name"].startswith("check_") else f"dbt_{node['layer']}",
        kinds={"dbt", "duckdb"},
        skippable=True,
    )


@dg.multi_asset(
    specs=[_spec(node) for node in NODES.values() if node["kind"] != "test"],
    check_specs=[
        dg.AssetCheckSpec(name, asset=node["parents"][0]) for name, node in NODES.items() if node["kind"] == "test"
    ],
    partitions_def=QUARTERS,
    can_subset=True,
)
def dbt_build(
    context: dg.AssetExecutionContext, solvigil: Solvigil
) -> Iterator[dg.MaterializeResult | dg.AssetCheckResult]:
    # The warehouse lasts for one run, so the whole project is built whichever part is selected.
    run = solvigil.run(context)
    try:
        output = run.get(ratios)
    except project.BuildFailed as failure:
        yield from _checks(context, failure.results)
        raise
    seconds, tables = {each["name"]: each["seconds"] for each in output.notes["dbt"]}, {t.stem for t in output.tables}
    for name in NODES:
        if dg.AssetKey(name) in context.selected_asset_keys:
            metadata = choices(run.plan) | {"seconds": seconds[name], "reused": output.reused}
            metadata |= {"dagster/row_count": output.notes["rows"][name]} if name in output.notes["rows"] else {}
            metadata |= {"preview": preview(output, name)} if name in tables else {}
            yield dg.MaterializeResult(asset_key=name, metadata=metadata)
    yield from _checks(context, output.notes["dbt"])


def _checks(context: dg.AssetExecutionContext, results: list[project.Node]) -> Iterator[dg.AssetCheckResult]:
    statuses = {result["name"]: result["status"] for result in results}
    for key in sorted(context.selected_asset_check_keys):
        if statuses[key.name] != "skipped":
            yield dg.AssetCheckResult(passed=statuses[key.name] == "pass", asset_key=key.asset_key, check_name=key.name)
