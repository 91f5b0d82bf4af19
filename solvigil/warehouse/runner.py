"""dbtRunner in a process of its own, where it can load while this one does, and stay loaded between runs."""

import gc
import os
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from joblib.externals.loky import ProcessPoolExecutor

from ml.parallel import end_with

_processes: list[Executor] = []


class NodeResult(NamedTuple):
    name: str  # of a seed, a model or a test
    status: str
    seconds: float


def foreign_variables() -> list[str]:
    """dbt obeys any DBT_ variable, and those in the user's shell are meant for other projects."""
    return [name for name in os.environ if name.startswith("DBT_")]


@contextmanager
def kept_loaded() -> Iterator[None]:
    """Every dbt command inside this block shares one process, which starts now."""
    if _processes:
        yield
        return
    _processes.append(_start())
    try:
        yield
    finally:
        _processes.pop().shutdown(wait=False)


def submit(arguments: list[str], folder: Path) -> Future[tuple[str, list[NodeResult]]]:
    """Start a dbt command in a folder, inside `kept_loaded`. It gives what went wrong, if anything, and its results."""
    with suppress(RuntimeError):
        return _processes[0].submit(_invoke, arguments, folder)
    _processes[0] = _start()  # the last one was unloaded or killed
    return _processes[0].submit(_invoke, arguments, folder)


def unload() -> None:
    """Give back the process's memory. The next command starts another."""
    for process in _processes:
        process.shutdown(wait=False)


def _start() -> Executor:
    process = ProcessPoolExecutor(1, initializer=_load, initargs=(os.getpid(),))
    process.submit(int)  # it starts with its first job
    return process


def _load(parent: int) -> None:
    end_with(parent)
    for stream in (1, 2):  # dbt has its log, and the parent speaks for both after Ctrl-C
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    for name in foreign_variables():
        del os.environ[name]
    gc.disable()  # sweeping takes a third of dbt's time, so it waits for the end of each command
    import_module("dbt.cli.main")
    import_module("dbt.adapters.duckdb")
    gc.freeze()


def _invoke(arguments: list[str], folder: Path) -> tuple[str, list[NodeResult]]:
    os.chdir(folder)
    try:
        outcome = import_module("dbt.cli.main").dbtRunner().invoke([*arguments, "--quiet"])
    finally:
        # dbt-duckdb would keep the warehouse locked until its process ends.
        import_module("dbt.adapters.duckdb.connections").DuckDBConnectionManager.close_all_connections()
        gc.collect()
    if outcome.exception:
        return repr(outcome.exception), []
    faults = [f"{each.node.name}: {each.message}" for each in outcome.result if each.status in ("error", "fail")]
    results = [NodeResult(each.node.name, str(each.status), each.execution_time) for each in outcome.result]
    return "" if outcome.success else "\n".join(faults) or "It stopped early.", results
