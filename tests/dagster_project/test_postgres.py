"""The docs' PostgreSQL recipe on a real server, across a restart that cuts off a run and misses a tick."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from datetime import date
from pathlib import Path

import pytest
import sqlalchemy

from solvigil.plan import Market
from solvigil.publication import results
from solvigil.returns import inbox
from tests.helpers import ROOT, free_port, plan, ui, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def postgres():
    """The address of a new server, which has the databases dagster and mlflow."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    if not found[0]:
        pytest.skip("PostgreSQL is not installed")
    programs, port = Path(found[0]).parent, free_port()
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *arguments):
            subprocess.run([programs / program, *arguments], user=user, cwd=folder, check=True)

        call("initdb", "-D", "data", "-U", "solvigil", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        call("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k {folder}")
        try:
            for name in ("dagster", "mlflow"):
                call("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "solvigil", name)
            yield f"postgresql+psycopg2://solvigil@127.0.0.1:{port}"
        finally:
            call("pg_ctl", "stop", "-D", "data", "-m", "immediate")


def sql(database, statement, **values):
    with sqlalchemy.create_engine(database, poolclass=sqlalchemy.NullPool).begin() as connection:
        answer = connection.execute(sqlalchemy.text(statement), values)
        return list(answer.scalars()) if answer.returns_rows else None


def follow_recipe(home, postgres):
    recipe = (ROOT / "docs" / "operations.md").read_text().partition("## PostgreSQL")[2]
    storage, tracking = (re.search(rf"```{kind}\n(.*?)```", recipe, re.DOTALL)[1] for kind in ("yaml", "toml"))
    with (home / "dagster" / "dagster.yaml").open("a") as file:
        file.write(storage)
    days = (date.today() - date(2026, 1, 10)).days  # so that the tick for 2025Q4 fell ten days ago
    tracking = re.sub(r"postgresql[^\"]*(?=/mlflow)", postgres, tracking)
    (home / "settings.toml").write_text(f"{tracking}\n[schedule]\ndays_after_quarter_end = {days}\n")


def test_a_restart_fires_the_missed_tick_and_finishes_the_refresh_on_postgresql(postgres, copied, monkeypatch):
    dagster = f"{postgres}/dagster"
    monkeypatch.setenv("SOLVIGIL_DAGSTER_DATABASE", dagster)
    follow_recipe(copied, postgres)
    (copied / "inbox" / "late.csv").write_text("insurer,period,available_capital\nSimulated Elm,2025Q4,1000000\n")
    inbox.take(copied, "late.csv")
    schedule = "select instigator_body from instigators where instigator_type = 'SCHEDULE'"
    with ui(copied):
        wait_for(lambda: sql(dagster, "select 1 from runs where status = 'STARTING' or status = 'STARTED'"))
        (state,) = map(json.loads, wait_for(lambda: sql(dagster, schedule)))
    assert results.find(plan(copied)).staleness(Market.read(copied))

    # As if it had been down for three weeks.
    stopped = time.time() - 21 * 86_400
    state["job_specific_data"] |= {"start_timestamp": stopped, "last_iteration_timestamp": stopped}
    rewind = "update instigators set instigator_body = :body where instigator_type = 'SCHEDULE'"
    sql(dagster, rewind, body=json.dumps(state))
    scheduled = "select status from runs join run_tags using (run_id) where key = 'dagster/schedule_name'"
    with ui(copied) as served:
        wait_for(lambda: {"SUCCESS", "FAILURE"} & set(sql(dagster, scheduled)), seconds=400)
        assert sql(dagster, scheduled) == ["SUCCESS"]
        assert "champion-2025Q4" in served.get("/mlflow/api/2.0/mlflow/registered-models/search").text
    assert sql(dagster, "select status from runs order by id limit 1") == ["FAILURE"]
    assert not results.find(plan(copied)).staleness(Market.read(copied))
    assert "solvency-forecast" in sql(f"{postgres}/mlflow", "select name from experiments")
