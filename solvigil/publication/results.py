"""Published results. Each edition is a folder that never changes, and readers follow only the manifest."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from solvigil import UserError, __version__
from solvigil.config import quarters
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.plan import Market, Plan, Request

BACKTEST = "backtest"
_REPORTS_OF_FORMAT_1 = {"supervisory": ["report.html", "report.xlsx"], "published": ["report.html"], BACKTEST: []}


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

    def link(self, report: str = "report.html") -> str:
        """Where the desk serves one of this edition's reports. With no host, it holds on any port and after a move."""
        return quote(f"/packs/{self.folder.relative_to(self.path.parents[3]).as_posix()}/{report}")

    @property
    def name(self) -> str:
        return f"{self['as_of']} {self['kind']}, line {self['line']}"

    @property
    def quarter(self) -> int:
        return quarters.parse(self["as_of"])

    @property
    def request(self) -> Request:
        return Request(**self["request"] | {"method": self["method"], "line": self["line"]})

    @property
    def reports(self) -> list[str]:
        """The pack, the workbook and the letters, as paths within the folder."""
        return self.manifest.get("reports", _REPORTS_OF_FORMAT_1[self["kind"]])

    @property
    def missing(self) -> list[str]:
        """The files that have been moved or deleted."""
        names = [*self.reports, *(f"{table}.parquet" for table in self["tables"])]
        return [name for name in names if not (self.folder / name).is_file()]

    @property
    def command(self) -> str:
        """What makes it again."""
        verb = "backtest" if self["kind"] == BACKTEST else f"run --method {self['method']}"
        return f"`solvigil {verb} --quarter {self['as_of']} --line {self['line']}`"

    def table(self, name: str) -> Path:
        if name not in self["tables"]:
            reason = self["skipped"].get(name) or f"the {self['method']} method does not make it"
            raise UserError(f"There is no {name} table for {self.name}: {reason}.")
        if not (path := self.folder / f"{name}.parquet").is_file():
            raise UserError(f"{path} has been moved or deleted. Rebuild it with {self.command}.")
        return path

    def staleness(self, market: Market) -> str:
        """What has changed since this was computed, if anything."""
        if self["version"] != __version__:  # another version's digests cannot be compared with this one's
            return f"version {self['version']} made it, and this is {__version__}"
        try:
            now = market.plan(self.request, self.quarter).inputs
        except UserError:
            return "its returns or its regime are gone"
        changed = [name for name, digest in now.items() if self["inputs"].get(name) != digest]
        return f"the {' and '.join(changed)} changed" if changed else ""


def manifest_path(plan: Plan, kind: str) -> Path:
    return plan.home / "results" / kind / files.slug(plan.line) / plan.period / "manifest.json"


def _read(path: Path) -> Result | None:
    """A manifest that is lost or damaged is as good as none: the next run writes it again."""
    try:
        return Result(path, files.read_json(path))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def find(plan: Plan, kind: str = "") -> Result | None:
    return _read(manifest_path(plan, kind or plan.method))


def every(home: Home) -> list[Result]:
    return list(filter(None, map(_read, sorted((home / "results").glob("*/*/*/manifest.json")))))


def is_published(plan: Plan) -> bool:
    found = find(plan)
    if found is None or found.missing:
        return False
    return found["edition"] == plan.key and found["request"] == asdict(plan.request) | {"method": plan.method}
