"""Published results. Each is an immutable folder, and readers follow only the manifest that names it."""

import json
import shutil
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from solvigil import UserError, __version__
from solvigil.config import quarters
from solvigil.home import database, files
from solvigil.home.folder import Home
from solvigil.home.scratch import commit, fresh
from solvigil.plan import Market, Plan, Request

BACKTEST = "backtest"
VIEWS = "solvigil.duckdb"


@dataclass(frozen=True)
class Result:
    path: Path  # of the manifest
    manifest: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.manifest[name]

    @property
    def folder(self) -> Path:
        return self.path.parent / self["edition"]

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def name(self) -> str:
        return f"{self['as_of']} {self['kind']}, line {self['line']}"

    @property
    def request(self) -> Request:
        return Request(**self["request"] | {"method": self["method"], "line": self["line"]})

    def table(self, name: str) -> Path:
        if name not in self["tables"]:
            reason = self["skipped"].get(name) or f"the {self['method']} method does not make it"
            raise UserError(f"There is no {name} table for {self.name}: {reason}.")
        return self.folder / f"{name}.parquet"

    def staleness(self, market: Market) -> str:
        """What has changed since this was computed, if anything."""
        try:
            now = market.plan(self.request, quarters.parse(self["as_of"])).inputs
        except UserError:
            return "its returns or its regime are gone"
        changed = [name for name, digest in self["inputs"].items() if now.get(name) != digest]
        return f"the {' and '.join(changed)} changed" if changed else ""


def _manifest(home: Home, kind: str, line: str, period: str) -> Path:
    return home / "results" / kind / files.slug(line) / period / "manifest.json"


def find(plan: Plan, kind: str = "") -> Result | None:
    path = _manifest(plan.home, kind or plan.method, plan.line, plan.period)
    return Result(path, files.read_json(path)) if path.exists() else None


def every(home: Home) -> list[Result]:
    return [Result(path, files.read_json(path)) for path in sorted((home / "results").glob("*/*/*/manifest.json"))]


def publish(plan: Plan, scratch: Path, kind: str, edition: str, parts: list[Path], **record: Any) -> Result:
    """Copy the parts into an edition's folder, then swap the manifest."""
    path = _manifest(plan.home, kind, plan.line, plan.period)
    manifest = {
        "kind": kind,
        "as_of": plan.period,
        "method": plan.method,
        "line": plan.line,
        "edition": edition,
        "tables": sorted(part.stem for part in parts if part.suffix == ".parquet"),
        "request": asdict(plan.request),
        "regime": plan.regime.name,
        "seed": plan.seed,
        "simulated": plan.simulated,
        "version": __version__,
        "published_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": plan.inputs,
        "files": [{"file": load.file, "sha256": load.sha256} for load in plan.loads],
        "settings": json.loads(json.dumps(plan.recorded_settings), parse_constant=str),
        **record,
    }
    if not (path.parent / edition).exists():
        draft = fresh(scratch)
        for part in parts:
            shutil.copyfile(part, draft / part.name)
        files.write_json(draft / "record.json", manifest)
        commit(draft, path.parent / edition)
    with plan.home.lock("results"):
        files.write_json(path, manifest)
    refresh_views(plan.home)
    return Result(path, manifest)


def refresh_views(home: Home) -> None:
    """Rewrite the analysts' DuckDB file if it is behind. Whoever has it open keeps the editions that they had."""
    stamp = home / "cache" / "views.json"
    with home.lock("results"):
        tables: dict[str, list[Path]] = {}
        for result in every(home):
            for name in result["tables"]:
                tables.setdefault(name, []).append(result.table(name))
        key = files.digest(tables)
        if not tables or ((home / VIEWS).exists() and stamp.exists() and files.read_json(stamp) == key):
            return
        with files.replacing(home / VIEWS) as partial:
            with database.connect(partial) as connection:
                for name, paths in tables.items():
                    connection.execute(f"create view {name} as from {database.parquet(*paths)}")
            (home / f"{VIEWS}.wal").unlink(missing_ok=True)  # it belongs to the old file, and would spoil the new
        files.write_json(stamp, key)
