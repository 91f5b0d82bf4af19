"""The command line's way into the same jobs that the UI launches."""

import os
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil.plan import Market, Plan, Request
from solvigil.warehouse import project
from solvigil_app import lanes

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@contextmanager
def _instance(home: Home) -> Iterator[Any]:
    from dagster_project.instance import open_instance

    with warnings.catch_warnings(action="ignore"), open_instance(home, on_terminal=True) as instance:
        yield instance


def _tidy(market: Market) -> None:
    with _instance(market.home) as instance:
        from dagster_project.instance import recover
        from dagster_project.partitions import follow_returns

        recover(market.home, instance)
        follow_returns(instance, market)


def _execute(job: str, home: Home, request: Request, period: str, ops: dict[str, Any]) -> None:
    project.worker()
    with _instance(home) as instance:
        from dagster_project.definitions import defs
        from dagster_project.resources import configured

        run_id, config = str(uuid.uuid4()), configured(home, request) | QUIET | {"ops": ops}
        with workspace(home, run_id):
            defs.resolve_job_def(job).execute_in_process(config, instance, period, run_id=run_id)


def launch(job: str, market: Market, plans: list[Plan], ops: dict[str, Any] | None = None) -> None:
    """Run a job for each plan. A failure is recorded in Dagster and raised here."""
    os.environ["SOLVIGIL_HOME"] = str(market.home.root)
    count = lanes.count(len(plans), market.settings.compute)
    if count == 1:
        project.worker()  # dbt loads while Dagster does
    _tidy(market)
    lanes.run([partial(_execute, job, plan.home, plan.request, plan.period, ops or {}) for plan in plans], count)
