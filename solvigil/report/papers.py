"""The report on the published methods, with each figure and table that the papers show."""

import base64

from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.report.page import records, render
from solvigil.stages.outcome import Outcome

MAX_ROWS = 300


def papers_report(plan: Plan, outcomes: dict[str, Outcome], remarks: list[str]) -> bytes:
    tables = {name: table for outcome in outcomes.values() for name, table in outcome.tables.items()}
    pictures = {name: picture for outcome in outcomes.values() for name, picture in outcome.pictures.items()}
    scores, stages = [], []
    if "scores" in tables:
        table = tables["scores"].assign(name=tables["scores"]["split"] + "_" + tables["scores"]["metric"])
        scores = records(table.pivot_table("value", ["model", "features"], "name", sort=False).reset_index())
        by_return = tables["forecasts"].groupby(["insurer", "target", "actual", "actual_stage"])["stage"]
        stages = records(by_return.agg(list).reset_index().sort_values("actual").head(MAX_ROWS))
    return render(
        "papers.html",
        plan,
        remarks=remarks,
        pictures={name: base64.b64encode(picture).decode() for name, picture in pictures.items()},
        notes={name: outcome.notes for name, outcome in outcomes.items()},
        ratios=[definitions.RATIOS[name] for name in definitions.CLUSTERING_RATIOS],
        groups=records(tables.get("groups")),
        selection=records(tables.get("selection")),
        scores=scores,
        stages=stages,
        definitions=definitions.RATIOS,
    )
