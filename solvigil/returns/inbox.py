"""The inbox: files dropped there are loaded once they have finished copying, or set aside with the reason."""

import time
from contextlib import suppress
from pathlib import Path

from solvigil import UserError
from solvigil.config import settings
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.returns import ledger
from solvigil.returns.basis import NO_FLOWS
from solvigil.returns.load import load
from solvigil.returns.options import Options

# What browsers, Office and copying tools leave while they work.
_UNFINISHED = (".part", ".partial", ".crdownload", ".tmp", ".filepart")
_SHELVES = ("loaded", "refused")
_REASON = ".reason.txt"


class Refused(UserError):
    """The file has been set aside. The message is the reason."""


def waiting(home: Home) -> dict[str, list[int]]:
    """The size and time of last change of each file or folder, to be compared with the next look."""
    found = {}
    for path in sorted((home / "inbox").glob("*")):
        if path.name in _SHELVES or path.name.startswith((".", "~$")) or path.suffix.lower() in _UNFINISHED:
            continue
        with suppress(FileNotFoundError):  # it was taken this instant
            statuses = [each.stat() for each in (path, *path.rglob("*"))]
            found[path.name] = [sum(each.st_size for each in statuses), max(each.st_ctime_ns for each in statuses)]
    return found


def settled(home: Home, now: dict[str, list[int]], before: dict[str, list[int]]) -> list[str]:
    """The files unchanged both since the last look and for the time that the settings ask, oldest first."""
    since = time.time_ns() - settings.read(home).inbox.settle_seconds * 10**9
    return sorted(
        (name for name in now if before.get(name) == now[name] and now[name][1] <= since), key=lambda name: now[name][1]
    )


def take(home: Home, name: str) -> str:
    """Load one file, and return its receipt."""
    path = home.create() / "inbox" / name
    with home.lock("inbox"):
        if name not in waiting(home):
            return f"{name} is no longer in the inbox."
        options = _options(home)
        try:
            if path.is_dir():
                raise UserError(f"{name} is a folder. Drop the files themselves in the inbox.")
            (receipt,) = load(home, [path], options)
        except UserError as error:
            refused = _move(path, home / "inbox" / "refused")
            files.write_bytes(refused.with_name(refused.name + _REASON), f"{error}\n".encode())
            raise Refused(str(error)) from None
        _move(path, home / "inbox" / "loaded")
        dismiss(home, name)  # this is its mended version
        return str(receipt)


def refusals(home: Home) -> dict[str, str]:
    """The reason for each refused file that nobody has yet dealt with."""
    reasons = {path.name.removesuffix(_REASON): path for path in (home / "inbox" / "refused").glob(f"*{_REASON}")}
    return {
        name: path.read_text(encoding="utf-8").strip()
        for name, path in sorted(reasons.items())
        if path.with_name(name).exists()
    }


def dismiss(home: Home, name: str) -> None:
    """Stop reporting a refusal. The file is kept."""
    shelf = home / "inbox" / "refused"
    if name in refusals(home):
        kept = _move(shelf / name, shelf / "seen")
        (shelf / (name + _REASON)).rename(kept.with_name(kept.name + _REASON))


def _options(home: Home) -> Options:
    """As the settings say, or else as the last load was."""
    stated, loads = settings.read(home).inbox, ledger.standing(ledger.read(home))
    layout = stated.layout or (loads[-1].layout if loads else "")
    if (home / layout).is_file():
        layout = str(home / layout)
    last_basis = next((each.basis for each in reversed(loads) if each.basis != NO_FLOWS), "")
    return Options(layout, stated.basis or last_basis, from_inbox=True)


def _move(path: Path, shelf: Path) -> Path:
    shelf.mkdir(exist_ok=True)
    target = shelf / path.name
    if target.exists():
        target = target.with_stem(f"{path.stem}-{time.time_ns()}")
    return path.rename(target)
