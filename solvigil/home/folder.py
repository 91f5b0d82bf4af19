"""The home folder: one market's settings, returns, results and stores."""

import os
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from solvigil import UserError, shipped
from solvigil.home import files

FORMAT = 1
MARKER = "home.json"
# Clean-up deletes inside these, so a folder that already has one of its own cannot become a home.
_OWNED = ("scratch", "cache", "loads", "results")


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def at(cls, path: Path | str | None = None) -> "Home":
        home = cls(Path(path or os.environ.get("SOLVIGIL_HOME") or "solvigil-home").expanduser().resolve())
        if home.exists and (version := files.read_json(home / MARKER)["format"]) > FORMAT:
            raise UserError(
                f"{home.root} has format {version}, and this Solvigil reads up to {FORMAT}. Upgrade Solvigil."
            )
        return home

    def __truediv__(self, name: str) -> Path:
        return self.root / name

    @property
    def exists(self) -> bool:
        return (self / MARKER).is_file()

    def require(self) -> "Home":
        if not self.exists:
            raise UserError(f"{self.root} is not a Solvigil home. Load returns first, or name the home with --home.")
        return self

    def create(self) -> "Home":
        """Make whatever part of the home is missing."""
        if not self.exists:
            if taken := [name for name in _OWNED if (self / name).exists()]:
                raise UserError(f"{self.root} already has a '{taken[0]}' of its own. Name an empty folder with --home.")
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.root.chmod(0o700)
            files.write_json(self / MARKER, {"format": FORMAT})
        for folder in ("inbox", "locks", *_OWNED):
            (self / folder).mkdir(exist_ok=True)
        for template in (shipped("data") / "home").iterdir():
            if not (self / template.name).exists():
                files.write_bytes(self / template.name, template.read_bytes())
        return self

    def lock(self, name: str) -> FileLock:
        """The operating system releases it when its holder dies."""
        return FileLock(self / "locks" / f"{name}.lock")
