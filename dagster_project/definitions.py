"""Everything that Dagster loads."""

import dagster as dg

from dagster_project.assets import analysis, dbt, returns
from dagster_project.jobs import backtest_job, load_job, quarter_job
from dagster_project.resources import Solvigil
from dagster_project.schedule import quarterly
from dagster_project.sensor import inbox_sensor
from solvigil.config import settings
from solvigil.home.folder import Home

defs = dg.Definitions(
    assets=[returns.figures, dbt.dbt_build, *analysis.STEPS, analysis.published, analysis.backtest],
    asset_checks=[returns.results_are_current],
    jobs=[load_job, quarter_job, backtest_job],
    schedules=[quarterly(settings.read(Home.at()).schedule.days_after_quarter_end)],
    sensors=[inbox_sensor],
    resources={"solvigil": Solvigil()},
    # One process for each run: a process for each step would spend most of its time importing.
    executor=dg.in_process_executor,
)
