"""The home folder: one market's settings, returns, results and stores."""

import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from solvigil import UserError, shipped
from solvigil.home import files

FORMAT = 1
MARKER = "home.json"
_FOLDERS = ("inbox", "locks", "scratch", "cache", "loads", "results")
# What people lay out before their first load, and what their systems leave in an empty folder.
_PREPARED = {"inbox", "events.csv", "exposures.csv", "scenarios.csv", ".DS_Store", "Thumbs.db", "lost+found"}


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def at(cls, path: Path | str | None = None) -> "Home":
        home = cls(Path(path or os.environ.get("SOLVIGIL_HOME") or "solvigil-home").expanduser().resolve())
        if (home / MARKER).is_file() and (version := home._format()) > FORMAT:
            raise UserError(
                f"{home.root} has format {version}, and this Solvigil reads up to {FORMAT}. Upgrade Solvigil."
            )
        return home

    def __truediv__(self, name: str) -> Path:
        return self.root / name

    def _format(self) -> int:
        try:
            return int(files.read_json(self / MARKER)["format"])
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{self / MARKER} is damaged. Delete it, and Solvigil writes it again.") from None

    @property
    def exists(self) -> bool:
        """A home that has lost its marker is still known by its returns."""
        return (self / MARKER).is_file() or ((self / "ledger.json").is_file() and (self / "loads").is_dir())

    @property
    def is_writable(self) -> bool:
        # The administrator may write anywhere, but a folder marked read-only is meant to stay as it is.
        return os.access(self.root, os.W_OK) and bool(self.root.stat().st_mode & stat.S_IWUSR)

    def require(self) -> "Home":
        if not self.exists:
            raise UserError(f"{self.root} is not a Solvigil home. Load returns first, or name the home with --home.")
        if self.is_writable:
            self._keep_private()
        return self

    def require_plain_path(self) -> None:
        """Dagster reads the path as part of a URL, and would write its databases outside the home."""
        if mark := re.search(r"\?|%[0-9a-fA-F]{2}", str(self.root)):
            raise UserError(f"Dagster cannot work in {self.root}, which has '{mark[0]}' in it. Rename the folder.")

    def create(self) -> "Home":
        """Make whatever part of the home is missing."""
        templates = list((shipped("data") / "home").iterdir())
        if not self.exists:
            self.require_plain_path()
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._refuse_others_files(_PREPARED | {template.name for template in templates})
        elif not self.is_writable:
            raise UserError(f"{self.root} is read-only, so only `status` and `export` work. Copy it to make changes.")
        self._keep_private()
        if not (self / MARKER).is_file():
            files.write_json(self / MARKER, {"format": FORMAT})
        for folder in _FOLDERS:
            (self / folder).mkdir(exist_ok=True)
        for template in templates:
            if not (self / template.name).exists():
                files.write_bytes(self / template.name, template.read_bytes())
        return self

    def _refuse_others_files(self, expected: set[str]) -> None:
        names = {path.name for path in self.root.iterdir() if not path.name.startswith(files.PARTIAL)}
        # Another process may be making the same home, and its marker comes first.
        if (others := sorted(names - expected)) and not self.exists:
            raise UserError(
                f"{self.root} is not a Solvigil home, and already holds '{others[0]}'. "
                "Name a new or empty folder with --home."
            )

    def _keep_private(self) -> None:
        """Copying or unpacking a home often opens it to other accounts."""
        if self.root.stat().st_mode & 0o077:
            with suppress(PermissionError):  # only its owner may
                self.root.chmod(0o700)

    def lock(self, name: str) -> FileLock:
        """The operating system releases it when its holder dies."""
        return FileLock(self / "locks" / f"{name}.lock")
