"""A stage's outcome as an asset's value, and as what the UI shows of it."""

import base64
import functools
import re
from collections.abc import Callable, Iterable
from typing import Any

import dagster as dg
import pandas as pd

from ml import NotEnoughData
from solvigil import tracking
from solvigil.plan import Plan
from solvigil.publication.results import Result
from solvigil.stages.outcome import Outcome

PREVIEW_ROWS = 8


def skippable(asset: Callable[..., dg.MaterializeResult]) -> Callable[..., dg.MaterializeResult]:
    """Too little data is no failure. The asset holds the reason, and the report gives it."""

    @functools.wraps(asset)
    def guarded(*arguments: Any, **upstreams: Any) -> dg.MaterializeResult:
        try:
            return asset(*arguments, **upstreams)
        except NotEnoughData as reason:
            return dg.MaterializeResult(value=Outcome(skipped=str(reason)), metadata={"skipped": str(reason)})

    return guarded


def choices(plan: Plan) -> dict[str, Any]:
    return {
        "method": plan.method,
        "line": plan.line,
        "regime": plan.regime.name,
        "seed": plan.seed,
        "simulated": plan.simulated,
    }


def published(result: Result | None, plan: Plan) -> dg.MaterializeResult:
    if result is None:
        return dg.MaterializeResult(
            metadata={"overtaken": "Its inputs changed while it ran, so a newer result stands."}
        )
    facts = {"pack": dg.MetadataValue.url(result.link()), "tables": result["tables"], "remarks": result["remarks"]}
    return dg.MaterializeResult(metadata=choices(plan) | facts | result["statuses"])


def evaluation(check: dg.AssetCheckResult) -> dg.AssetCheckEvaluation:
    """A check's result that is tied to no materialisation."""
    assert check.asset_key and check.check_name
    return dg.AssetCheckEvaluation(
        check.asset_key,
        check.check_name,
        check.passed,
        check.metadata,
        severity=check.severity,
        description=check.description,
    )


def _text(cell: Any) -> str:
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1e7 else f"{cell:.8g}"
    return re.sub(r"[!-$&-+/:-@\[-^`{-~\n]", r"\\\g<0>", str(cell))  # so that Markdown leaves it as text


def preview(table: pd.DataFrame) -> dg.MetadataValue:
    rows = [list(map(_text, row)) for row in table.head(PREVIEW_ROWS).itertuples(index=False)]
    lines = [list(table.columns), ["---"] * len(table.columns), *rows]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def materialised(outcome: Outcome, plan: Plan, links: Iterable["tracking.tracker.Link"] = ()) -> dg.MaterializeResult:
    facts = outcome.notes | {"remarks": outcome.remarks, "skipped": outcome.skipped, "input_hash": plan.ratios_key}
    metadata = choices(plan) | {name: fact for name, fact in facts.items() if fact not in ([], "", None)}
    for link in links:
        metadata[f"MLflow: {link.name}"] = dg.MetadataValue.url(link.url)
    for name, table in outcome.tables.items():
        metadata[f"preview: {name}"] = preview(table)
    for name, picture in outcome.pictures.items():
        image = f"![](data:image/png;base64,{base64.b64encode(picture).decode()})"
        metadata[f"plot: {name.partition('-')[2]}"] = dg.MetadataValue.md(image)
    return dg.MaterializeResult(value=outcome, metadata=metadata)
