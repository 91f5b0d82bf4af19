"""A process's scratch folder in the home. Its lock tells a live owner from one that was killed."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from solvigil.home.files import flush
from solvigil.home.folder import Home

_OWNER = "owner.lock"


@contextmanager
def workspace(home: Home, name: str = "") -> Iterator[Path]:
    folder = home / "scratch" / (name or uuid.uuid4().hex)
    lock = FileLock(folder / _OWNER, is_singleton=True, thread_local=False)
    with home.lock("scratch"):
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    try:
        yield folder
    finally:
        with home.lock("scratch"):
            lock.release()
            if not lock.is_locked:
                shutil.rmtree(folder, ignore_errors=True)


def abandoned(home: Home) -> list[Path]:
    folders = []
    with home.lock("scratch"):
        for folder in filter(Path.is_dir, (home / "scratch").iterdir()):
            try:
                with FileLock(folder / _OWNER, timeout=0):
                    folders.append(folder)
            except Timeout:
                continue
    return folders


def fresh(scratch: Path) -> Path:
    folder = scratch / uuid.uuid4().hex
    folder.mkdir()
    return folder


def commit(draft: Path, folder: Path) -> None:
    """Move a finished folder into place. If another process got there first with the same work, keep theirs."""
    for path in filter(Path.is_file, draft.rglob("*")):
        flush(path)
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
