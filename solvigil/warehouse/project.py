"""Running dbt on a warehouse, and reading the manifest that it makes."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from solvigil import USER_CACHE, shipped
from solvigil.home import files
from solvigil.plan.software import source_digest
from solvigil.warehouse import runner
from solvigil.warehouse.runner import NodeResult

WAREHOUSE = "warehouse.duckdb"  # in the folder where dbt is started, as profiles.yml says
_PARSED = "partial_parse.msgpack"


class BuildFailed(RuntimeError):
    def __init__(self, message: str, results: list[NodeResult]) -> None:
        super().__init__(f"dbt failed, so nothing was published. {message}")
        self.results = results


def _places(folder: Path, logs: Path) -> list[str]:
    project = str(shipped("dbt_models"))
    places = ["--project-dir", project, "--profiles-dir", project, "--target", "home"]
    return [*places, "--target-path", str(folder / "target"), "--log-path", str(logs)]


def run_on_terminal(arguments: list[str], folder: Path) -> int:
    """A user's own dbt command. Returns its exit code."""
    environment = {name: value for name, value in os.environ.items() if name not in runner.foreign_variables()}
    dbt = Path(sysconfig.get_path("scripts")) / "dbt"
    return subprocess.call([dbt, *arguments, *_places(folder, folder / "logs")], cwd=folder, env=environment)


def _run(arguments: list[str], folder: Path, logs: Path, meanwhile: Callable[[], object] = dict) -> list[NodeResult]:
    with runner.kept_loaded():
        running = runner.submit([*arguments, *_places(folder, logs), "--no-use-colors"], folder)
        meanwhile()
        fault, results = running.result()
    if fault:
        raise BuildFailed(f"Its log is in {logs}.\n{fault}", results)
    return results


@cache
def _compiled() -> Path:
    """The project is compiled once for each user, since an installed copy may be read-only."""
    project = shipped("dbt_models")
    key = files.digest(project, source_digest(project), version("dbt-core"), version("dbt-duckdb"))
    target = USER_CACHE / "dbt" / key
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not target.exists():
        with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as draft:
            if not target.exists():
                _run(["compile", "--exclude", "test_type:unit"], Path(draft), target.parent)
                (Path(draft) / "target").rename(target)
    return target


@cache
def manifest() -> dict[str, Any]:
    return files.read_json(_compiled() / "manifest.json")


def build(folder: Path, logs: Path, threads: int, meanwhile: Callable[[], object] = dict) -> list[NodeResult]:
    """Build every model and run its data tests. `meanwhile` has this process while dbt works."""
    (folder / "target").mkdir()
    shutil.copyfile(_compiled() / _PARSED, folder / "target" / _PARSED)
    arguments = ["build", "--exclude-resource-type", "unit_test", "--no-write-json", "--threads", str(threads)]
    return _run(arguments, folder, logs, meanwhile)
