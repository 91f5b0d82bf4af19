"""The inbox: files dropped there are loaded once they have finished copying, or set aside with the reason."""

import time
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


def waiting(home: Home) -> dict[str, list[int]]:
    """Each file's size and time of last change, to be compared with the next look."""
    paths = [path for path in sorted((home / "inbox").glob("*")) if path.is_file()]
    return {
        path.name: [(status := path.stat()).st_size, status.st_ctime_ns]
        for path in paths
        if not path.name.startswith((".", "~$")) and path.suffix.lower() not in _UNFINISHED
    }


def settled(home: Home, now: dict[str, list[int]], before: dict[str, list[int]]) -> list[str]:
    """The files unchanged both since the last look and for the time that the settings ask, oldest first."""
    since = time.time_ns() - settings.read(home).inbox.settle_seconds * 10**9
    return sorted(
        (name for name in now if before.get(name) == now[name] and now[name][1] <= since), key=lambda name: now[name][1]
    )


def _set_aside(path: Path, shelf: str) -> Path:
    target = path.parent / shelf / path.name
    target.parent.mkdir(exist_ok=True)
    if target.exists():
        target = target.with_stem(f"{path.stem}-{time.time_ns()}")
    return path.rename(target)


def take(home: Home, name: str) -> str:
    """Load one file as the settings say, or else as the last load was. Returns what happened."""
    path, stated = home / "inbox" / Path(name).name, settings.read(home.create()).inbox
    with home.lock("inbox"):
        if not path.is_file():
            return f"{name} is no longer in the inbox."
        loads = ledger.standing(ledger.read(home))
        layout = stated.layout or (loads[-1].layout if loads else "")
        if (home / layout).is_file():
            layout = str(home / layout)
        habit = next((each.basis for each in reversed(loads) if each.basis != NO_FLOWS), "")
        try:
            (receipt,) = load(home, [path], Options(layout, stated.basis or habit, from_inbox=True))
        except UserError as error:
            refused = _set_aside(path, "refused")
            files.write_bytes(refused.with_name(f"{refused.name}.reason.txt"), f"{error}\n".encode())
            return f"Refused and set aside: {error}"
        _set_aside(path, "loaded")
        return str(receipt)
