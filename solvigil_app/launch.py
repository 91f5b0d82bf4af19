"""The command line's way into the same jobs that the UI launches."""

import math
import os
import traceback
import uuid
import warnings
from contextlib import redirect_stderr
from io import StringIO
from itertools import starmap
from typing import Any

import joblib
from tqdm import tqdm

from dagster_project.definitions import defs
from dagster_project.instance import kept_open, open_instance, recover
from dagster_project.io_manager import QUIET
from dagster_project.jobs import BY_METHOD
from dagster_project.partitions import follow_returns
from dagster_project.resources import configured
from solvigil import UserError
from solvigil.config.settings import Compute
from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil.plan import Market, Plan
from solvigil_app.errors import explanation

# Each process of a backfill costs its imports and a run's memory, so there are few and each has several quarters.
MAX_PROCESSES, MIN_QUARTERS = 4, 2


def execute(job: str, home: Home, period: str, config: dict[str, Any]) -> None:
    """A failure is recorded in Dagster and raised here."""
    run_id = str(uuid.uuid4())
    with (
        warnings.catch_warnings(action="ignore"),  # libraries' remarks are not for the terminal
        open_instance(home, on_terminal=True) as instance,
        workspace(home, run_id),
        kept_open(home, run_id),
    ):
        defs.resolve_job_def(job).execute_in_process(config | QUIET, instance, period, run_id=run_id)


def prepare(market: Market) -> None:
    with warnings.catch_warnings(action="ignore"), open_instance(market.home) as instance:
        recover(market.home, instance)
        follow_returns(instance, market)


def publish(market: Market, plans: list[Plan]) -> None:
    """No quarter reads another's results, so a backfill's may run side by side."""
    prepare(market)
    runs = [
        (BY_METHOD[plan.method].name, plan.home, plan.period, configured(plan.home, plan.request)) for plan in plans
    ]
    processes = _processes(len(runs), market.settings.compute)
    if processes > 1:
        # Each process starts in its own stretch of years, or they would all fit the same year's models at once.
        stretch, cores = math.ceil(len(runs) / processes), max(1, joblib.cpu_count() // processes)
        dealt = [run for start in range(stretch) for run in runs[start::stretch]]
        parallel = joblib.Parallel(processes, return_as="generator_unordered", batch_size=1)
        finished = parallel(joblib.delayed(_execute_in_worker)(cores, *run) for run in dealt)
    else:
        finished = starmap(execute, runs)
    list(tqdm(finished, "Quarters", len(runs), leave=False, disable=None if len(runs) > 1 else True))


def backtest(plan: Plan, config: dict[str, str]) -> None:
    prepare(plan.market)
    run_config = configured(plan.home, plan.request) | {"ops": {"backtest": {"config": config}}}
    execute("replay", plan.home, plan.period, run_config)


def _processes(quarters: int, compute: Compute) -> int:
    if compute.cluster:
        return 1
    return min(compute.workers or joblib.cpu_count(), MAX_PROCESSES, quarters // MIN_QUARTERS)


def _execute_in_worker(cores: int, *run: Any) -> None:
    os.environ["LOKY_MAX_CPU_COUNT"] = str(cores)
    try:
        with redirect_stderr(StringIO()):  # its progress bars would overwrite the command's
            return execute(*run)
    except Exception as error:
        cause, trace = explanation(error), traceback.format_exc()
    # Only a plain error survives the way back, and Dagster's chain of causes is a circle.
    raise UserError(cause) if cause else RuntimeError(trace)
