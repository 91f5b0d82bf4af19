"""Everything that Dagster loads."""

import dagster as dg

from dagster_project import io_manager
from dagster_project.assets import (
    committee,
    dbt,
    failures,
    papers,
    peers,
    reserves,
    returns,
    rules,
    solvency,
    validation,
)
from dagster_project.automation.schedule import quarterly
from dagster_project.automation.sensor import inbox_sensor
from dagster_project.jobs import backtest_job, load_job, papers_job, quarter_job
from solvigil.config import settings
from solvigil.home.folder import Home

ASSETS = dg.load_assets_from_modules([returns, dbt, peers, solvency, reserves, failures, committee, papers, validation])

defs = dg.Definitions(
    assets=ASSETS,
    asset_checks=[returns.home_checks, rules.rules],
    jobs=[load_job, quarter_job, papers_job, backtest_job],
    schedules=[quarterly(settings.read(Home.at()))],
    sensors=[inbox_sensor],
    resources=io_manager.resources(ASSETS),
    # One process for each run: a process for each asset would spend most of its time importing.
    executor=dg.in_process_executor,
)
