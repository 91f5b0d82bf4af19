"""Checks and ratios, from dbt."""

import importlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from solvigil.home import database
from solvigil.home.scratch import fresh
from solvigil.steps import Output, Run, step
from solvigil.warehouse import inputs, outputs, project

MAX_FIGURES_IN_MEMORY = 1_000_000  # memory is quicker, but holds tables uncompressed: a gigabyte for this many


@contextmanager
def _warehouse(run: Run) -> Iterator[Path]:
    folder = fresh(run.scratch)
    yield folder / "warehouse.duckdb"
    shutil.rmtree(folder)


def _import_ahead(run: Run) -> None:
    """Load what later steps will need while dbt works."""
    has_premium = any(load.basis != "balance" for load in run.plan.loads) and len(run.plan.calendar) >= 3
    for module in ["pandas", *["ml.peers.fusion", "ml.peers.clustering"] * has_premium]:
        importlib.import_module(module)


@step(*outputs.PUBLISHED, depends=lambda plan: None)
def ratios(run: Run, out: Output) -> None:
    with _warehouse(run) as path:
        with database.connect(path) as connection:
            inputs.write(connection, run.plan)
        out.notes["dbt"] = project.build(path.parent, lambda: _import_ahead(run))
        with database.connect(path) as connection:
            for name, query in outputs.EVIDENCE.items():
                out.export(connection, f"_{name}", query)
            for name, query in outputs.PUBLISHED.items():
                out.export(connection, name, query)
            sizes = "select table_name, estimated_size from duckdb_tables() where schema_name = 'main'"
            out.notes["rows"] = dict(connection.execute(sizes).fetchall())
            out.notes["premium_base"] = connection.execute("select min(premium_base) from ratios").fetchall()[0][0]
            severities = "select severity, count(*) from queries group by all order by all"
            out.notes["queries"] = dict(connection.execute(severities).fetchall())


@step(depends=lambda plan: None)
def vintage(run: Run, out: Output) -> None:
    is_small = sum(load.figures for load in run.plan.loads) <= MAX_FIGURES_IN_MEMORY
    with _warehouse(run) as path, database.connect(path, in_memory=is_small) as connection:
        inputs.write(connection, run.plan)
        project.replay(connection, outputs.EVIDENCE_MODELS)
        for name, query in outputs.EVIDENCE.items():
            out.export(connection, f"_{name}", query)


def evidence(run: Run) -> Output:
    """What was known as of the run's quarter. Both steps run the same SQL, so whichever is at hand will do."""
    return run.get(ratios if ratios.folder(run).exists() else vintage)
