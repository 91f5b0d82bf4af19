"""The command line's way into the same jobs that the UI launches."""

import os
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from solvigil.plan import Market, Plan
from solvigil.warehouse import project
from solvigil.workspace import workspace

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextmanager
def _session(market: Market) -> Iterator[Any]:
    os.environ["SOLVIGIL_HOME"] = str(market.home.root)
    project.worker()  # dbt loads while Dagster does

    from dagster_project.instance import open_instance, recover
    from dagster_project.partitions import follow_returns

    with warnings.catch_warnings(action="ignore"), open_instance(market.home) as instance:
        recover(market.home, instance)
        follow_returns(instance, market)
        yield instance


def launch(job: str, market: Market, plans: list[Plan], ops: dict[str, Any] | None = None) -> None:
    """Run a job for each plan in turn. A failure is recorded in Dagster and raised here."""
    with _session(market) as instance:
        from dagster_project.definitions import defs
        from dagster_project.resources import configured

        definition = defs.resolve_job_def(job)
        for plan in tqdm(plans, desc="Quarters", leave=False, disable=None if len(plans) > 1 else True):
            run_id, config = str(uuid.uuid4()), configured(plan.home, plan.request) | QUIET | {"ops": ops or {}}
            with workspace(plan.home, run_id):
                definition.execute_in_process(config, instance, plan.period, run_id=run_id)
