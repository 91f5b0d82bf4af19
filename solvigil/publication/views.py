"""solvigil.duckdb: a view of each result table, across all published quarters."""

from pathlib import Path

from solvigil.home import database, files
from solvigil.home.folder import Home
from solvigil.publication import results

VIEWS = "solvigil.duckdb"


def refresh(home: Home) -> None:
    """Rewrite the file if it is behind. Whoever has it open keeps the editions that they had."""
    stamp = home / "cache" / "views.json"
    with home.lock("results"):
        tables: dict[str, list[Path]] = {}
        for result in results.every(home):
            for name in result["tables"]:
                if (path := result.folder / f"{name}.parquet").is_file():
                    tables.setdefault(name, []).append(path)
        key = files.digest(tables)
        if not tables:
            (home / VIEWS).unlink(missing_ok=True)
        if not tables or ((home / VIEWS).exists() and stamp.exists() and stamp.read_text() == key):
            return
        with files.replacing(home / VIEWS) as partial:
            with database.connect() as connection:
                # In the oldest format, or DuckDB 1.x clients could not open it.
                connection.execute(f"attach {database.literal(partial)} as views (storage_version 'v1.0.0'); use views")
                for name, paths in tables.items():
                    connection.execute(f"create view {name} as from {database.parquet(*paths)}")
            (home / f"{VIEWS}.wal").unlink(missing_ok=True)  # it belongs to the old file, and would spoil the new
        files.write_bytes(stamp, key.encode())
