import re
from functools import partial
from urllib.request import urlopen

import pytest

from solvigil.publication import results
from solvigil.tracking import store
from tests.helpers import cli, plan, ui, wait_for

pytestmark = pytest.mark.slow


def test_a_partition_is_materialised_runs_are_compared_and_the_inbox_works(page, copied, tmp_path):
    (copied / "settings.toml").write_text("[inbox]\nsettle_seconds = 1\n")
    with ui(copied) as (dagster, mlflow):
        assert "already running" in cli(copied, "ui", "--port", 1025, "--mlflow-port", 1026, ok=False).stderr
        page.goto(f"{dagster}/runs")
        page.get_by_text(results.find(plan(copied))["dagster_run"][:8]).first.wait_for()

        # One partition is a run, and several are a backfill.
        for chosen in (["2025Q3"], ["2024Q1", "2024Q2"]):
            page.goto(f"{dagster}/locations/solvigil/jobs/quarter")
            page.get_by_role("button", name=re.compile("Materialize all")).click()
            page.get_by_text("Select a partition").click()
            for quarter in chosen:
                page.get_by_text(quarter, exact=True).first.click()
            page.get_by_text(re.compile("Launch runs to materialize")).click()
            page.get_by_role("button", name=re.compile("^Launch")).click()
            for quarter in chosen:
                assert wait_for(partial(results.find, plan(copied, quarter))).report.exists()

        client = store.client(copied, plan(copied).settings)
        experiment = client.get_experiment_by_name("peer-groups").experiment_id
        page.goto(f"{mlflow}/#/experiments/{experiment}/runs")
        for quarter in ("2025Q3", "2025Q4"):
            row = page.get_by_role("row").filter(has_text=f"{quarter} fusion").first
            row.get_by_role("checkbox").first.check()
        page.get_by_role("button", name="Compare", exact=True).click()
        page.get_by_text(re.compile("Comparing 2 Runs")).first.wait_for()
        page.get_by_text("pca_explained_variance").first.wait_for(state="attached")
        run = client.search_runs([experiment], "run_name = '2025Q4 fusion (simulated)'")[0].info.run_id
        assert urlopen(f"{mlflow}/get-artifact?run_uuid={run}&path=2-fused.png").read(4) == b"\x89PNG"

        before = results.find(plan(copied))["edition"]
        (copied / "inbox" / "late.csv").write_text("insurer,period,available_capital\nSimulated Elm,2025Q4,1000000\n")
        wait_for(lambda: results.find(plan(copied))["edition"] != before)
        assert "late.csv" in results.find(plan(copied)).report.read_text()
