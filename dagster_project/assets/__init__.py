"""Assets, and what they show in the UI."""

import base64
import re
from typing import Any

import dagster as dg

from solvigil import tracking
from solvigil.home import database
from solvigil.plan import Plan
from solvigil.steps import Output

PREVIEW_ROWS = 8


def choices(plan: Plan) -> dict[str, Any]:
    return {
        "method": plan.method,
        "line": plan.line,
        "regime": plan.regime.name,
        "seed": plan.seed,
        "simulated": plan.simulated,
    }


def _text(cell: Any) -> str:
    text = "" if cell is None else f"{cell:,.2f}" if isinstance(cell, float) else str(cell)
    return re.sub(
        r"[^\w ,.%-]", lambda mark: f"\\{mark[0]}" if mark[0].isascii() else mark[0], text
    )  # so it stays text


def preview(output: Output, table: str) -> dg.MetadataValue:
    source = database.parquet(output.folder / f"{table}.parquet")
    with database.cursor() as connection:
        rows = connection.sql(f"select * exclude (as_of, method) from {source} limit {PREVIEW_ROWS}")
        lines = [rows.columns, ["---"] * len(rows.columns), *([_text(cell) for cell in row] for row in rows.fetchall())]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines))


def describe(output: Output) -> dict[str, Any]:
    """A step's notes, previews, pictures and MLflow runs as metadata."""
    metadata = choices(output.plan) | {"input_hash": output.plan.ratios_key, "reused": output.reused}
    metadata |= {name: note for name, note in output.notes.items() if name != "mlflow" and note not in ([], None)}
    metadata |= {
        f"MLflow: {link['name']}": dg.MetadataValue.url(tracking.url(link)) for link in output.notes.get("mlflow", [])
    }
    metadata |= {f"preview: {table.stem}": preview(output, table.stem) for table in output.tables}
    for picture in output.pictures:
        image = base64.b64encode(picture.read_bytes()).decode()
        metadata[f"plot: {picture.stem.partition('-')[2]}"] = dg.MetadataValue.md(f"![](data:image/png;base64,{image})")
    return metadata
