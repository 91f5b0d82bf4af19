"""latest/: a copy of the newest supervisory pack, workbook and letters, at a path that never changes."""

import hashlib
import shutil
import zipfile
from datetime import datetime
from pathlib import Path

from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import fresh, workspace
from solvigil.publication import results
from solvigil.publication.results import Result
from solvigil.returns.items import TOTAL

LATEST, EDITED = "latest", "edited"
_STAMP = ".edition.json"  # which edition the folder holds, and the digest of each file as it was put there


def current(home: Home) -> Result | None:
    """It is read from the manifests, so the order in which runs end is of no account."""

    def recency(result: Result) -> tuple[int, bool, str]:
        is_usual_line = not result["request"]["line"] or result["line"] == TOTAL
        return result.quarter, is_usual_line, result.manifest.get("read_at", "")

    return max((each for each in results.every(home) if each["kind"] == "supervisory"), key=recency, default=None)


def refresh(home: Home) -> None:
    folder = home / LATEST
    with home.lock("results"):
        result, (edition, digests) = current(home), _read_stamp(folder)
        if result and edition == _name(result) and set(digests) >= set(_present(result)):
            _mend(folder, result, digests)
        elif result or folder.exists():
            _swap(home, result, digests)


def _name(result: Result) -> str:
    return f"{result.name}, edition {result['edition']}"


def _present(result: Result) -> list[str]:
    return [name for name in result.reports if (result.folder / name).is_file()]


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _read_stamp(folder: Path) -> tuple[str, dict[str, str]]:
    try:
        stamp = files.read_json(folder / _STAMP)
        return stamp["edition"], stamp["files"]
    except (OSError, ValueError, KeyError, TypeError):
        return "", {}


def _mend(folder: Path, result: Result, digests: dict[str, str]) -> None:
    """Put back what is lost or damaged. A letter or workbook that still opens may be somebody's work in hand."""
    for name in _present(result):
        path = folder / name
        if not (path.is_file() and (zipfile.is_zipfile(path) or _digest(path) == digests[name])):
            files.write_bytes(path, (result.folder / name).read_bytes())


def _swap(home: Home, result: Result | None, digests: dict[str, str]) -> None:
    """The folder changes whole, so it never mixes two editions."""
    folder = home / LATEST
    with workspace(home) as scratch:
        draft = fresh(scratch)
        copied = _copy(result, draft) if result else {}
        if folder.exists():
            _keep_edited(home, {*digests.values(), *copied.values()})
        if folder.exists():
            folder.rename(scratch / "replaced")
        if result:
            draft.rename(folder)


def _copy(result: Result, draft: Path) -> dict[str, str]:
    """Copies and not links, or an edit to a letter would rewrite the edition."""
    digests = {}
    for name in _present(result):
        (draft / name).parent.mkdir(exist_ok=True)
        digests[name] = _digest(Path(shutil.copyfile(result.folder / name, draft / name)))
    files.write_json(draft / _STAMP, {"edition": _name(result), "files": digests})
    return digests


def _keep_edited(home: Home, known: set[str]) -> None:
    """Move out whatever somebody has changed or added, since no edition has a copy of it."""
    folder, aside = home / LATEST, home / EDITED / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}"
    for path in [folder, *folder.rglob("*")]:
        if path.is_file() and not path.name.startswith(".") and _digest(path) not in known:
            target = aside / path.relative_to(home.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
