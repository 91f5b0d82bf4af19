"""Publishing an edition. Its files are written off to the side, and one swap of the manifest shows them all."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from solvigil import UserError, __version__
from solvigil.home import database, files
from solvigil.home.scratch import commit, fresh
from solvigil.plan import Market, Plan
from solvigil.publication import latest, results, views
from solvigil.publication.results import Result
from solvigil.returns.sectors import split_relation


@dataclass(frozen=True)
class Edition:
    kind: str
    key: str
    tables: Mapping[str, pd.DataFrame | pa.Table | Path]
    reports: Mapping[str, bytes]  # by file name
    skipped: Mapping[str, str]  # why each absent table is
    remarks: list[str]
    statuses: Mapping[str, int] = field(default_factory=dict)


def publish(edition: Edition, plan: Plan, scratch: Path, dagster_run: str) -> Result | None:
    """The result, or None if a newer one must stand. The edition is kept either way."""
    result = Result(results.manifest_path(plan, edition.kind), _manifest(edition, plan, dagster_run))
    draft = fresh(scratch)
    for name, table in edition.tables.items():
        _write_table(table, plan, draft / f"{name}.parquet")
    for name, content in edition.reports.items():
        files.write_bytes(draft / name, content)
    files.write_json(draft / "record.json", result.manifest)
    with plan.home.lock("results"):
        commit(draft, result.folder)
        _restore(draft, result.folder)
        if _is_overtaken(result, plan):
            return None
        files.write_json(result.path, result.manifest)
    views.refresh(plan.home)
    latest.refresh(plan.home)
    return result


def _restore(draft: Path, folder: Path) -> None:
    """If the edition was there already, put back only the files that it has lost."""
    for path in [path for path in draft.rglob("*") if path.is_file()]:
        if not (target := folder / path.relative_to(draft)).exists():
            target.parent.mkdir(exist_ok=True)
            path.rename(target)


def _is_overtaken(result: Result, plan: Plan) -> bool:
    """Whether the quarter was withdrawn while this run worked, or published by one that read newer inputs."""
    standing = results.find(plan, result["kind"])
    is_later = standing is not None and standing.manifest.get("read_at", "") > plan.market.read_at
    try:
        now = Market.read(plan.home)
    except UserError:
        return is_later
    return plan.as_of not in now.calendar or (is_later and bool(result.staleness(now)))


def _write_table(table: pd.DataFrame | pa.Table | Path, plan: Plan, path: Path) -> None:
    with database.cursor() as connection:
        if isinstance(table, Path):
            rows = connection.sql(f"from {database.parquet(table)}")
        elif isinstance(table, pd.DataFrame):
            rows = connection.from_arrow(pa.Table.from_pandas(table, preserve_index=False))
        else:
            rows = connection.from_arrow(table)
        if plan.method == "published":
            rows = rows.select("columns(lambda name: name != 'sector')")
        else:
            rows = split_relation(rows)
        stamps = {"as_of": plan.period, "method": plan.method, "line": plan.line}
        added = [f"{database.literal(value)} as {name}" for name, value in stamps.items() if name not in rows.columns]
        rows.select(", ".join(["*", *added])).write_parquet(str(path))


def _manifest(edition: Edition, plan: Plan, dagster_run: str) -> dict[str, Any]:
    return {
        "kind": edition.kind,
        "as_of": plan.period,
        "method": plan.method,
        "line": plan.line,
        "edition": edition.key,
        "tables": sorted(edition.tables),
        "reports": sorted(edition.reports),
        "skipped": edition.skipped,
        "remarks": edition.remarks,
        "statuses": edition.statuses,
        "request": asdict(plan.request),
        "regime": plan.regime.name,
        "seed": plan.seed,
        "simulated": plan.simulated,
        "version": __version__,
        "dagster_run": dagster_run,
        "read_at": plan.market.read_at,
        "published_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": plan.inputs,
        "files": [{"file": load.file, "sha256": load.sha256} for load in plan.loads],
        "settings": json.loads(json.dumps(plan.recorded_settings), parse_constant=str),
    }
