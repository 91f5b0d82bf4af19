"""How statuses, scores and ratios are worked out, how the forecast has fared, and the inputs."""

from typing import Any

from solvigil.config import definitions
from solvigil.report.contents import PackContents
from solvigil.report.page import records

TITLE = "Annex"


def context(contents: PackContents) -> dict[str, Any]:
    scores, reported = contents.table("scores"), set(contents.tables["latest_ratios"]["ratio"])
    if scores is not None:
        scores = scores.pivot_table("value", ["model", "features"], "metric", sort=False)
        scores = scores.reindex(columns=["mae", "pinball", "coverage", "brier", "rows"])
        scores = scores[scores.drop(columns="rows").notna().any(axis=1)].reset_index()
    own = [
        {"label": definitions.label(ratio.name), "formula": f"{ratio.formula} (from the settings)"}
        for ratio in contents.plan.settings.own_ratios
    ]
    return {
        "scores": records(scores),
        "pillars": contents.tables["signals"].groupby("pillar", sort=False)["signal"].unique().to_dict(),
        "formulas": [row for name, row in definitions.RATIOS.items() if name in reported] + own,
    }
