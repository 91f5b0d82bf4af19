"""One quarter's warehouse, which lasts only as long as it is in use."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.home.scratch import fresh
from solvigil.plan import Plan
from solvigil.warehouse import inputs, outputs, project
from solvigil.warehouse.replay import replay

MAX_FIGURES_IN_MEMORY = 1_000_000  # memory is quicker, but holds tables uncompressed: a gigabyte for this many


def is_small(plan: Plan) -> bool:
    return sum(load.figures for load in plan.loads) <= MAX_FIGURES_IN_MEMORY


@contextmanager
def built(
    plan: Plan, scratch: Path, meanwhile: Callable[[], object] = dict
) -> Iterator[tuple[Connection, list[project.NodeResult]]]:
    """The whole project, built and tested by dbt."""
    folder = fresh(scratch)
    with database.connect(folder / project.WAREHOUSE) as connection:
        inputs.write(connection, plan)
    # A small market's queries each use one core. A large one's use them all, and two at once need more memory.
    threads = 2 if is_small(plan) else 1
    results = project.build(folder, plan.home / "logs" / "dbt" / f"{plan.method}-{plan.period}", threads, meanwhile)
    with database.connect(folder / project.WAREHOUSE) as connection:
        yield connection, results
    shutil.rmtree(folder)


def replayed(plan: Plan, scratch: Path) -> dict[str, pd.DataFrame]:
    """The tables that an assessment reads, as they stood in the plan's quarter."""
    folder = fresh(scratch)
    with database.connect(folder / project.WAREHOUSE, in_memory=is_small(plan)) as connection:
        inputs.write(connection, plan)
        replay(connection, outputs.ASSESSED)
        tables = {name: outputs.frame(connection.sql(query)) for name, query in outputs.ASSESSED.items()}
    shutil.rmtree(folder)
    return tables
