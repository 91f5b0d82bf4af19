"""Which home an experiment belongs to, so that several homes can share one tracking database."""

import uuid
from pathlib import Path

from solvigil.home import files
from solvigil.home.folder import Home

TAG = "solvigil.home"


def _path(root: Path) -> Path:
    return root / "mlflow" / "owner.json"


def identity(home: Home) -> str:
    """A moved home keeps its identity. A copy, whose original is still there, takes a new one."""
    with home.lock("mlflow-owner"):
        held = files.read_json(_path(home.root)) if _path(home.root).exists() else {}
        if held.get("root") != str(home.root):
            is_moved = bool(held) and not _is_still_there(held)
            held = {"id": held["id"] if is_moved else uuid.uuid4().hex[:8], "root": str(home.root)}
            files.write_json(_path(home.root), held)
        return held["id"]


def _is_still_there(held: dict[str, str]) -> bool:
    try:
        return files.read_json(_path(Path(held["root"]))) == held
    except PermissionError:  # the original is another account's
        return True
    except OSError:
        return False
