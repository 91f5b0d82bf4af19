"""Assets' values in the home's cache: dbt's tables as Parquet, and the rest as pickles.

They are filed under a digest of the run's inputs. So runs with different choices never meet, and an asset never
builds on a value that a later load or edit has outdated.
"""

import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dagster as dg
import duckdb
import pandas as pd

from dagster_project.resources import Session, Solvigil, configured
from solvigil import UserError
from solvigil.home import database, files
from solvigil.stages import memory
from solvigil.warehouse.outputs import frame
from solvigil.warehouse.quarter import is_small

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class CacheIOManager(dg.IOManager):
    def __init__(self, session: Session, instance: dg.DagsterInstance, assets: Sequence[Any]) -> None:
        self.session, self.instance, self.assets = session, instance, assets

    @property
    def folder(self) -> Path:
        # The regime that was asked for also decides the papers' plan.
        return (
            self.session.home / "cache" / f"assets-{files.digest(self.session.plan.key, self.session.request.regime)}"
        )

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        if obj is not None:
            files.write_bytes(self.folder / f"{context.asset_key.to_python_identifier()}.pickle", pickle.dumps(obj))
            if not is_small(self.session.plan):
                memory.release()

    def store_table(self, model: str, table: duckdb.DuckDBPyRelation) -> None:
        """A dbt asset has no value to return, and its warehouse is gone when it ends."""
        self.folder.mkdir(exist_ok=True)
        with files.replacing(self.folder / f"{model}.parquet") as partial:
            table.write_parquet(str(partial))

    def load_input(self, context: dg.InputContext) -> Any:
        """An input annotated as a Path is a table to pass on unread."""
        upstream = dg.AssetSelection.assets(context.op_def.name).upstream(include_self=False)
        path = self._fetch(context.asset_key, upstream)
        if path.suffix == ".pickle":
            return pickle.loads(path.read_bytes())
        return path if context.dagster_type.typing_type is Path else _read_table(path)

    def load_table(self, model: str) -> pd.DataFrame:
        """For checks. The UI executes them with no partition, and Dagster then gives them no inputs."""
        return _read_table(self._fetch(dg.AssetKey(model), dg.AssetSelection.assets(model).upstream()))

    def _fetch(self, key: dg.AssetKey, upstream: dg.AssetSelection) -> Path:
        if not self._stored(key):
            self._materialise(upstream)
        if not (path := self._stored(key)):
            raise UserError("The home's inputs changed while this run worked. Materialise the asset again.")
        os.utime(self.folder)
        return path

    def _stored(self, key: dg.AssetKey) -> Path | None:
        return next(self.folder.glob(f"{key.to_python_identifier()}.*"), None)

    def _materialise(self, upstream: dg.AssetSelection) -> None:
        """An asset may be launched alone. What it lacks for today's inputs is then made in a run of its own."""
        dg.materialize(
            self.assets,
            configured(self.session.home, self.session.request) | QUIET,
            self.instance,
            resources(self.assets),
            self.session.plan.period,
            selection=upstream - dg.AssetSelection.assets("figures"),
        )


def _read_table(path: Path) -> pd.DataFrame:
    with database.cursor() as connection:
        return frame(connection.sql(f"from {database.parquet(path)}"))


def resources(assets: Sequence[Any]) -> dict[str, Any]:
    @dg.io_manager(required_resource_keys={"solvigil"}, description=__doc__)
    def io_manager(context: dg.InitResourceContext) -> CacheIOManager:
        assert context.instance
        return CacheIOManager(context.resources.solvigil, context.instance, assets)

    return {"solvigil": Solvigil(), "io_manager": io_manager}
