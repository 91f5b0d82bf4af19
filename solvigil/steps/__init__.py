"""The steps of a run. Each is cached by its inputs and fetches what it needs, so any may be asked for first."""

import os
import pickle
import shutil
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ml import NotEnoughData
from solvigil.home import database, files
from solvigil.home.scratch import commit, fresh, workspace
from solvigil.plan import Plan, code_digest

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Output:
    """A step's folder: tables to publish, tables for later steps, pictures, and notes."""

    folder: Path
    plan: Plan
    notes: dict[str, Any] = field(default_factory=dict)
    reused: bool = False

    @property
    def skipped(self) -> str:
        return self.notes.get("skipped", "")

    @property
    def tables(self) -> list[Path]:
        return sorted(self.folder.glob("[!_]*.parquet"))

    @property
    def pictures(self) -> list[Path]:
        return sorted(self.folder.glob("*.png"))

    def export(self, connection: database.Connection, name: str, query: str) -> None:
        """A name that starts with an underscore is for later steps only."""
        relation = connection.sql(query)
        if not name.startswith("_"):
            stamps = {"as_of": self.plan.period, "method": self.plan.method, "line": self.plan.line}
            extra = [
                f"{database.literal(value)} as {key}" for key, value in stamps.items() if key not in relation.columns
            ]
            relation = relation.select(", ".join(["*", *extra]))
        relation.write_parquet(str(self.folder / f"{name}.parquet"))

    def write(self, name: str, frame: "pd.DataFrame") -> None:
        import pyarrow as pa

        with database.cursor() as connection:
            connection.register("frame", pa.Table.from_pandas(frame, preserve_index=False))
            self.export(connection, name, "from frame")

    def read(self, name: str) -> "pd.DataFrame":
        import pyarrow.parquet as pq

        with pq.ParquetFile(self.folder / f"{name}.parquet") as file:
            return file.read().to_pandas()

    def keep(self, name: str, thing: Any) -> None:
        (self.folder / f"{name}.pickle").write_bytes(pickle.dumps(thing))

    def fetch(self, name: str) -> Any:
        return pickle.loads((self.folder / f"{name}.pickle").read_bytes())


@dataclass(frozen=True)
class Step:
    produce: Callable[["Run", Output], None]
    tables: tuple[str, ...]
    depends: Callable[[Plan], Any]

    @property
    def name(self) -> str:
        return self.produce.__name__

    def folder(self, run: "Run") -> Path:
        return run.plan.home / "cache" / f"{self.name}-{files.digest(run.plan.ratios_key, self.depends(run.plan))}"


def step(*tables: str, depends: Callable[[Plan], Any] = lambda plan: plan.key) -> Callable[[Any], Step]:
    """`tables` are those that it publishes, and `depends` is all that it reads besides the ratios."""
    return lambda produce: Step(produce, tables, depends)


@dataclass(frozen=True)
class Run:
    plan: Plan
    id: str
    scratch: Path
    resources: ExitStack
    started: set[str] = field(default_factory=set)

    def at(self, quarter: int) -> "Run":
        return replace(self, plan=self.plan.at(quarter))

    def get(self, wanted: Step) -> Output:
        folder = wanted.folder(self)
        reused = folder.exists()
        if not reused:
            draft = Output(fresh(self.scratch), self.plan)
            try:
                with warnings.catch_warnings(action="ignore"):  # libraries' remarks are not for the terminal
                    wanted.produce(self, draft)
            except NotEnoughData as reason:
                shutil.rmtree(draft.folder)
                draft = Output(fresh(self.scratch), self.plan, {"skipped": str(reason)})
            files.write_json(draft.folder / "notes.json", draft.notes)
            commit(draft.folder, folder)
        os.utime(folder)
        return Output(folder, self.plan, files.read_json(folder / "notes.json"), reused)

    def need(self, wanted: Step) -> Output:
        output = self.get(wanted)
        if output.skipped:
            raise NotEnoughData(output.skipped)
        return output

    def start_workers(self) -> None:
        from solvigil.steps import compute

        if "workers" not in self.started:
            self.resources.enter_context(compute.backend(self.plan.settings.compute, self.scratch))
            self.started.add("workers")

    def spread(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
        """Run the jobs whose answers are not cached. One year's fit then serves every quarter that needs it."""
        import joblib

        from ml.parallel import spread

        # Each argument is hashed alone, because a pickle also records which objects are shared.
        keys = [files.digest(code_digest(), [joblib.hash(argument) for argument in job]) for job in jobs]
        paths = [self.plan.home / "cache" / f"{function.__name__}-{key}.pickle" for key in keys]
        if missing := {path: job for path, job in zip(paths, jobs, strict=True) if not path.exists()}:
            self.start_workers()
            for path, answer in zip(missing, spread(function, list(missing.values()), label), strict=True):
                partial = self.scratch / path.name
                partial.write_bytes(pickle.dumps(answer))
                files.flush(partial)
                partial.replace(path)
        for path in paths:
            os.utime(path)
        return [pickle.loads(path.read_bytes()) for path in paths]


@contextmanager
def running(plan: Plan, run_id: str) -> Iterator[Run]:
    with workspace(plan.home, run_id) as scratch, ExitStack() as resources:
        yield Run(plan, run_id, scratch, resources)
