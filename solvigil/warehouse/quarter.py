"""One quarter's warehouse, which lasts only as long as it is in use."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.home.scratch import fresh
from solvigil.plan import Plan
from solvigil.warehouse import inputs, outputs, project, runner
from solvigil.warehouse.replay import replay

MAX_FIGURES_IN_MEMORY = 1_000_000  # memory is quicker, but holds tables uncompressed: a gigabyte for this many
# DuckDB keeps every table that it has read. A lasting limit would stop the queries that cannot spill.
EMPTY_THE_CACHE = "set memory_limit = '100MB'; reset memory_limit"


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
    if not is_small(plan):
        runner.unload()
    with database.connect(folder / project.WAREHOUSE) as connection:
        yield connection, results
    shutil.rmtree(folder)


def replayed(plan: Plan, scratch: Path, queries: Mapping[str, str]) -> dict[str, pd.DataFrame]:
    """These models' tables, as they stood in the plan's quarter."""
    folder = fresh(scratch)
    with database.connect(folder / project.WAREHOUSE, in_memory=is_small(plan)) as connection:
        inputs.write(connection, plan)
        replay(connection, queries, "" if is_small(plan) else EMPTY_THE_CACHE)
        tables = {name: outputs.frame(connection.sql(query)) for name, query in queries.items()}
    shutil.rmtree(folder)
    return tables
