"""The report on the published methods, with each figure and table that the papers show."""

import base64
from pathlib import Path

from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.report.page import records, render
from solvigil.steps import Output

MAX_ROWS = 300


def write_study(path: Path, plan: Plan, outputs: dict[str, Output], remarks: list[str]) -> None:
    pictures = {
        picture.stem.partition("-")[2]: base64.b64encode(picture.read_bytes()).decode()
        for output in outputs.values()
        for picture in output.pictures
    }
    groups, selection, models = (outputs[name] for name in ("peer_groups", "selection", "forecasts"))
    scores, stages = [], []
    if not models.skipped:
        table = models.read("scores")
        table["name"] = table["split"] + "_" + table["metric"]
        scores = records(table.pivot_table("value", ["model", "features"], "name", sort=False).reset_index())
        by_return = models.read("forecasts").groupby(["insurer", "target", "actual", "actual_stage"])["stage"]
        stages = records(by_return.agg(list).reset_index().sort_values("actual").head(MAX_ROWS))
    render(
        path,
        "study.html",
        plan,
        remarks=remarks,
        pictures=pictures,
        notes={name: output.notes for name, output in outputs.items()},
        ratios=[definitions.RATIOS[name] for name in definitions.CLUSTERING_RATIOS],
        groups=[] if groups.skipped else records(groups.read("groups")),
        selection=[] if selection.skipped else records(selection.read("selection")),
        scores=scores,
        stages=stages,
        definitions=definitions.RATIOS,
    )
