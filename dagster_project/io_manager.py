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

from dagster_project.resources import Session, Solvigil, configured
from solvigil import UserError
from solvigil.home import database, files
from solvigil.warehouse.outputs import frame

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

    def store_table(self, model: str, table: duckdb.DuckDBPyRelation) -> None:
        """A dbt asset has no value to return, and its warehouse is gone when it ends."""
        self.folder.mkdir(exist_ok=True)
        with files.replacing(self.folder / f"{model}.parquet") as partial:
            table.write_parquet(str(partial))

    def load_input(self, context: dg.InputContext) -> Any:
        """An input annotated as a Path is a table to pass on unread."""
        if not (path := self._stored(context.asset_key)):
            self._materialise_upstream(context)
            path = self._stored(context.asset_key)
        if not path:
            raise UserError("The home's inputs changed while this run worked. Materialise the asset again.")
        os.utime(self.folder)
        if path.suffix == ".pickle":
            return pickle.loads(path.read_bytes())
        if context.dagster_type.typing_type is Path:
            return path
        with database.cursor() as connection:
            return frame(connection.sql(f"from {database.parquet(path)}"))

    def _stored(self, key: dg.AssetKey) -> Path | None:
        return next(self.folder.glob(f"{key.to_python_identifier()}.*"), None)

    def _materialise_upstream(self, context: dg.InputContext) -> None:
        """An asset may be launched alone. What it lacks for today's inputs is then made in a run of its own."""
        upstream = dg.AssetSelection.assets(context.op_def.name).upstream(include_self=False)
        dg.materialize(
            self.assets,
            configured(self.session.home, self.session.request) | QUIET,
            self.instance,
            resources(self.assets),
            context.partition_key,
            selection=upstream - dg.AssetSelection.assets("figures"),
        )


def resources(assets: Sequence[Any]) -> dict[str, Any]:
    @dg.io_manager(required_resource_keys={"solvigil"}, description=__doc__)
    def io_manager(context: dg.InitResourceContext) -> CacheIOManager:
        assert context.instance
        return CacheIOManager(context.resources.solvigil, context.instance, assets)

    return {"solvigil": Solvigil(), "io_manager": io_manager}
