"""Each rule that the returns are held to, as a check on the quarter's queries."""

import csv
from collections.abc import Iterator
from typing import Any

import dagster as dg

from dagster_project.assets.outcomes import evaluation, preview
from dagster_project.io_manager import CacheIOManager
from dagster_project.partitions import quarterly_check
from solvigil import shipped

with (shipped("dbt_models") / "seeds" / "rules.csv").open(encoding="utf-8", newline="") as seed:
    # A note records what an analyst did, and is no fault in the returns.
    RULES = {row["rule"]: row for row in csv.DictReader(seed) if row["severity"] != "note"}


@dg.multi_asset_check(
    specs=[quarterly_check(name, asset="queries", description=rule["meaning"]) for name, rule in RULES.items()],
    can_subset=True,
)
def rules(
    context: dg.AssetCheckExecutionContext, io_manager: dg.ResourceParam[CacheIOManager]
) -> Iterator[dg.AssetCheckResult | dg.AssetCheckEvaluation]:
    """A rule fails while it has a finding, in this quarter or an earlier one, that no analyst has decided."""
    period, queries = io_manager.session.plan.period, io_manager.load_table("queries")
    undecided = queries[queries["decision"].isna()]
    for key in sorted(context.selected_asset_check_keys):
        found = undecided[undecided["rule"] == key.name].sort_values("period", ascending=False, kind="stable")
        metadata: dict[str, Any] = {"quarter": period, "findings": len(found)}
        metadata["in this quarter"] = int(sum(found["period"] == period))
        if len(found):
            metadata["first findings"] = preview(found[["insurer", "period", "message", "source"]])
        is_error = RULES[key.name]["severity"] == "error"
        result = dg.AssetCheckResult(
            asset_key=key.asset_key,
            passed=found.empty,
            check_name=key.name,
            severity=dg.AssetCheckSeverity.ERROR if is_error else dg.AssetCheckSeverity.WARN,
            description=f"Open findings up to {period}: {len(found):,}",
            metadata=metadata,
        )
        # "Execute all" names no partition, and Dagster then crashes in search of the materialisation checked.
        yield result if context.has_partition_key else evaluation(result)
