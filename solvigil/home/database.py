"""DuckDB connections that never fetch an extension or spill outside the folder given."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

Connection = duckdb.DuckDBPyConnection

OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def connect(path: Path | None = None, in_memory: bool = False) -> Connection:
    """A database in memory spills to disk beside `path`, and without one it does not spill."""
    spill = {"temp_directory": f"{path}.tmp" if path else ""}
    config = OFFLINE | spill | {"enable_external_file_cache": False}  # it would keep every table that was ever read
    connection = duckdb.connect(str(path) if path and not in_memory else ":memory:", config=config)
    connection.execute("set enable_progress_bar = false")
    if path and in_memory:
        connection.execute(f"attach ':memory:' as {path.stem}; use {path.stem}")
    return connection


@cache
def _shared() -> Connection:
    return connect()


def cursor() -> Connection:
    """For work that creates no table. It saves starting a database, which takes longer than a small query."""
    return _shared().cursor().execute("set enable_progress_bar = false")


def literal(text: object) -> str:
    """For statements that take no parameters, such as the definition of a view."""
    return "'" + str(text).replace("'", "''") + "'"


def _exactly(path: Path) -> str:
    """DuckDB reads a path as a pattern, and a folder may well be named `[2024]`."""
    return literal("".join(f"[{character}]" if character in "[*?" else character for character in str(path)))


def parquet(*paths: Path) -> str:
    return f"read_parquet([{', '.join(map(_exactly, paths))}], hive_partitioning = false, union_by_name = true)"


def csv(path: Path) -> str:
    return f"read_csv({_exactly(path)}, hive_partitioning = false)"


def insert(connection: Connection, table: str, columns: str, rows: list[tuple[Any, ...]]) -> None:
    """Create a table from Python rows, passed as one JSON value: row-by-row binding is far slower."""
    typed = enumerate(map(str.split, columns.split(", ")))
    fields = ", ".join(f'(cells ->> {index})::{kind} as "{name}"' for index, (name, kind) in typed)
    connection.execute(
        f"create or replace table {table} as "
        f"select {fields} from (select unnest({literal(json.dumps(rows))}::json::json[]) as cells)"
    )
