"""A home written by the last release opens, whole, in this one."""

import io
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pandas as pd
import pytest
from alembic import command as alembic
from mlflow.store.db.utils import _get_alembic_config

from dagster_project import upgrade
from dagster_project.instance import open_instance
from solvigil import UserError
from solvigil.config import settings
from solvigil.home.folder import Home
from solvigil.publication import results
from solvigil.publication.views import VIEWS
from solvigil.tracking import paths, store
from tests.helpers import ROOT, cli, exported

RELEASE = "74f6d8c"
TABLES = ["figures", "versions", "changes", "queries", "ratios", "flows", "filings", "market", "groups", "group_sweep"]
TABLES += ["forecasts", "scores", "watchlist", "reasons", "register"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The release's home, and each table as the release exports it."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("the release is not in this checkout's history")
    code, home = tmp_path_factory.mktemp("release"), Home.at(tmp_path_factory.mktemp("old") / "home")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(code, filter="data")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(code), os.environ["PYTHONPATH"]])}

    def release(*arguments):
        start = [sys.executable, "-c", "from dagster_project.cli import main; main()", *arguments, "--home", home.root]
        return subprocess.run(start, cwd=code, env=environment, capture_output=True, text=True, check=True).stdout

    simulate = "from solvigil.simulation import *; simulate(12, 8, 1).write(Path())"
    subprocess.run([sys.executable, "-c", simulate], cwd=code, check=True)
    (code / "again.csv").write_text("insurer,period,available_capital\nSimulated Elm,2025Q4,1000000\n")
    (code / "mistake.csv").write_text("insurer,period,equity\nSimulated Elm,2025Q4,1\n")
    release("load", "simulated-returns.csv", "--basis", "ytd", "--register", "simulated-register.csv")
    release("load", "again.csv", "mistake.csv")
    release("withdraw", "3")
    # Every setting that the release documents is switched on.
    text = re.sub(r"(?m)^# (?=\w+ = )", "", (home / "settings.toml").read_text())
    (home / "settings.toml").write_text(text.replace('market = ""', 'market = "Simulated, upgraded"'))
    with (home / "decisions.csv").open("a") as file:
        file.write("Simulated Aspen,2025Q3,,cash,exclude,,Doubtful\n")
    with (home / "overrides.csv").open("a") as file:
        file.write("Simulated Aspen,act,Liquidity,Supervision,2025Q4,2026Q4\n")
    release("run")
    return home, {table: pd.read_csv(io.StringIO(release("export", table))) for table in TABLES}


@pytest.mark.slow
def test_old_results_export_and_a_new_run_keeps_every_column_and_both_stores(released, tmp_path):
    old_home, old = released
    home = Home.at(shutil.copytree(old_home.root, tmp_path / "home"))
    (first,) = results.every(home)
    assert "stale, as version 0.1.0 made it" in cli(home, "status").stdout
    for name, table in old.items():
        pd.testing.assert_frame_equal(exported(home, name)[list(table)], table, check_dtype=False, obj=name)

    assert cli(home, "run").stdout == f"{results.every(home)[0].report}\n"
    assert {name: set(table) - set(exported(home, name)) for name, table in old.items()} == {
        name: set() for name in old
    }
    watchlist = exported(home, "watchlist").set_index("insurer")
    assert watchlist.at["Simulated Elm", "status"] == "act"
    assert watchlist.at["Simulated Aspen", "override_reason"] == "Liquidity"
    assert "Simulated, upgraded" in results.every(home)[0].report.read_text() and not first.missing
    with open_instance(home) as instance:
        assert len(instance.get_runs()) == 2 and instance.all_logs(first["dagster_run"])
    client = store.client(home, settings.read(home))
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    assert {run.data.tags["solvigil"] for run in client.search_runs(experiments)} > {"0.1.0"}


def test_an_older_mlflow_store_is_backed_up_and_migrated(home):
    options = settings.read(home.create())
    store.client(home, options).create_experiment("kept")
    alembic.downgrade(_get_alembic_config(f"sqlite:///{paths.database(home)}"), "-1")
    assert store.client(home, options).get_experiment_by_name("kept")
    assert len(list((home / "backups").glob("mlflow-*.db"))) == 1


def test_a_newer_mlflow_store_is_refused_and_left_as_it_is(home):
    options = settings.read(home.create())
    store.uri(home, options)
    with closing(sqlite3.connect(paths.database(home))) as connection, connection:
        connection.execute("update alembic_version set version_num = 'future'")
    before = paths.database(home).read_bytes()
    with pytest.raises(UserError, match="newer MLflow"):
        store.uri(home, options)
    assert paths.database(home).read_bytes() == before


@pytest.mark.parametrize("killed_mid_swap", [False, True])
def test_another_versions_dagster_store_is_backed_up_and_migrated(home, killed_mid_swap):
    with open_instance(home.create()) as instance:
        instance.add_dynamic_partitions("quarter", ["2023Q4"])
    (home / "dagster" / upgrade.STAMP).write_text("1.0.0")
    if killed_mid_swap:
        (home / "dagster").rename(home / "dagster.migrated")
    with open_instance(home) as instance:
        assert instance.get_dynamic_partitions("quarter") == ["2023Q4"]
    (backup,) = (home / "backups").iterdir()
    assert (backup / upgrade.STAMP).read_text() == "1.0.0"


@pytest.mark.slow
def test_duckdb_one_opens_the_views(finished, tmp_path):
    # Installing may use the network, so it is not under the guard.
    unguarded = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path, "duckdb==1.0.0"]
    subprocess.run(install, env=unguarded, check=True)
    read = "import duckdb, sys; views = duckdb.connect(sys.argv[1], True); "
    read += "print(views.sql('select version(), count(*) from watchlist').fetchone())"
    answer = subprocess.run(
        [sys.executable, "-c", read, finished / VIEWS], cwd=tmp_path, capture_output=True, text=True
    )
    assert answer.stdout.strip() == str(("v1.0.0", len(exported(finished, "watchlist")))), answer.stderr
