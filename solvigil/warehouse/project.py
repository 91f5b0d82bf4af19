"""Building the dbt project: with dbt for the quarter being run, and from its compiled SQL for earlier ones."""

import atexit
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import cache
from graphlib import TopologicalSorter
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from solvigil import USER_CACHE, shipped
from solvigil.home import database, files
from solvigil.home.database import Connection
from solvigil.plan import source_digest

Node = dict[str, Any]

_one_at_a_time = threading.Lock()


class BuildFailed(RuntimeError):
    def __init__(self, results: list[Node]) -> None:
        failures = [f"{each['name']}: {each['message']}" for each in results if each["status"] in ("error", "fail")]
        super().__init__("dbt failed, so nothing was published. " + " ".join(failures))
        self.results = results


@cache
def worker() -> "subprocess.Popen[str]":
    """dbt has a process to itself, so that it works while this one imports the learners."""
    command = [sys.executable, "-P", "-W", "ignore", "-m", "solvigil.warehouse.worker"]
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    atexit.register(process.kill)
    return process


def _ask(*request: Any, meanwhile: Callable[[], None] = lambda: None) -> Any:
    with _one_at_a_time:
        process = worker()
        assert process.stdin and process.stdout
        try:
            print(json.dumps(request, default=str), file=process.stdin, flush=True)
            meanwhile()
            answer = json.loads(process.stdout.readline() or '{"error": "its process stopped"}')
        except BaseException:
            process.kill()  # its next answer would be taken for another request's
            worker.cache_clear()
            raise
    if "error" in answer:
        raise RuntimeError(f"dbt failed: {answer['error']}")
    return answer["result"]


@cache
def _parsed() -> Path:
    project = shipped("dbt_models")
    key = files.digest(
        project, source_digest(project, Path(__file__).parent), version("dbt-core"), version("dbt-duckdb")
    )
    folder = USER_CACHE / "dbt" / key
    if not (folder / "nodes.json").exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "lock"), tempfile.TemporaryDirectory(dir=folder) as scratch:
            if not (folder / "nodes.json").exists():
                _ask("parse", scratch, folder)
    return folder


@cache
def nodes() -> dict[str, Node]:
    """Seeds, models and data tests, each after its parents."""
    listed = {node["name"]: node for node in files.read_json(_parsed() / "nodes.json")}
    order = TopologicalSorter({name: listed[name]["parents"] for name in sorted(listed)}).static_order()
    return {name: listed[name] for name in order}


def build(folder: Path, meanwhile: Callable[[], None] = lambda: None, unit_tests: bool = False) -> list[Node]:
    results: list[Node] = _ask("build", folder, _parsed(), unit_tests, meanwhile=meanwhile)
    if any(result["status"] in ("error", "fail") for result in results):
        raise BuildFailed(results)
    return results


def replay(connection: Connection, wanted: list[str]) -> None:
    """Run the SQL that dbt compiled for these models and their ancestors."""
    needed = set(wanted)
    for name, node in reversed(nodes().items()):
        needed |= set(node["parents"] if name in needed else ())
    for name, node in nodes().items():
        if name in needed and node["kind"] == "seed":
            connection.execute(
                f"create table {name} as from {database.csv(shipped('dbt_models') / 'seeds' / f'{name}.csv')}"
            )
        elif name in needed:
            connection.execute(f"create {node['materialized']} {name} as {node['sql']}")
