import json
import shutil
import socket
import stat
import subprocess
import sys

import dagster as dg
import duckdb
import numpy as np
import pandas as pd
import pytest

from solvigil.publication.views import VIEWS
from solvigil.tracking import store
from tests.helpers import SOLVIGIL, assert_same_tables, cli, exported, plan, published, put

TABLES = {
    "figures": "insurer period line item value source",
    "queries": "insurer period line item rule severity message source as_of method",
    "ratios": "insurer period line ratio value raw_value basis as_of method",
    "groups": "insurer group label stability filing_pattern as_of method line",
    "forecasts": "insurer origin target model features predicted low high breach_probability stage as_of method line",
    "scores": "model features split metric value as_of method line",
    "watchlist": "rank insurer status score previous_rank reasons confidence as_of method line",
}


@pytest.mark.parametrize("table", TABLES)
def test_exports_have_their_columns(finished, table):
    rows = exported(finished, table)
    assert len(rows) and set(TABLES[table].split()) <= set(rows)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "wachlist"], "Did you mean 'watchlist'"),
        (["export", "selection"], "too short"),
        (["export", "ratios", "--quarter", "2025Q1"], "solvigil run"),
        (["export", "ratios", "-o", "ratios.doc"], ".xlsx"),
        (["run", "--quarter", "2031Q1"], "The last before it is 2025Q4"),
        (["run", "--quarter", "soon"], "not a period"),
        (["run", "--line", "marine"], "No line 'marine'"),
        (["run", "--regime", "mars"], "solvency-ii"),
        (["load", "absent.csv"], "not there"),
        (["withdraw", "9"], "no standing load"),
    ],
)
def test_a_mistake_gets_one_message(finished, arguments, cause):
    (message,) = cli(finished, *arguments, ok=False).stderr.splitlines()
    assert cause in message


def test_quick_commands_load_no_heavy_library(finished, tmp_path):
    (tmp_path / "a.csv").write_text("insurer,period,equity\nA,2023,1\n")
    for arguments in (
        ["export", "watchlist", "--home", finished.root],
        ["load", tmp_path / "a.csv", "--home", tmp_path / "h"],
    ):
        log = subprocess.run(
            [sys.executable, "-X", "importtime", SOLVIGIL, *arguments], capture_output=True, text=True, check=True
        )
        assert not {"dagster", "torch", "mlflow", "sklearn", "dbt"} & {
            line.split()[-1] for line in log.stderr.splitlines()
        }


def test_the_home_is_private_and_a_newer_one_is_refused(finished, copied):
    assert stat.S_IMODE(finished.root.stat().st_mode) == 0o700
    (copied / "home.json").write_text(json.dumps({"format": 2}))
    assert "Upgrade Solvigil" in cli(copied, "status", ok=False).stderr


def test_a_run_is_recorded_in_dagster_with_assets_and_checks(finished):
    with dg.DagsterInstance.from_config(str(finished / "dagster")) as instance:
        (run,) = instance.get_runs()
        events = [entry.dagster_event for entry in instance.all_logs(run.run_id) if entry.dagster_event]
    assets = {event.asset_key.path[0]: event.materialization for event in events if event.is_step_materialization}
    checks = [event.event_specific_data for event in events if event.event_type_value == "ASSET_CHECK_EVALUATION"]
    assert run.is_success
    assert "ERROR=0" in (finished / "logs" / "dbt" / "supervisory-2025Q4" / "dbt.log").read_text()
    assert {"stg_figures", "ratios", "fusion", "watchlist", "publication"} <= set(assets)
    assert {"method", "line", "regime", "seed", "plot: fused", "MLflow: fusion"} <= set(assets["fusion"].metadata)
    failed = {check.check_name for check in checks if not check.passed}
    assert len(checks) > 30 and failed == set(exported(finished, "queries").query("severity != 'note'")["rule"])


@pytest.mark.parametrize("change", ["returns", "decisions", "settings"])
def test_export_says_what_made_a_result_stale(copied, change):
    assert "stale" not in cli(copied, "export", "watchlist").stderr
    if change == "returns":
        put(copied, "insurer,period,cash\nSimulated Elm,2025Q1,1\n")
    elif change == "decisions":
        (copied / "decisions.csv").write_text("insurer,period,action,reason\nSimulated Elm,2025Q1,exclude,Doubtful\n")
    else:
        (copied / "settings.toml").write_text("[watchlist.weights]\ncapital = 50\n")
    assert f"stale: the {change} changed" in cli(copied, "export", "watchlist").stderr
    assert "stale" in cli(copied, "status").stdout


def test_a_settings_mistake_is_named(copied):
    (copied / "settings.toml").write_text("[peers.supervisory]\nwidth = 0\n")
    assert "width must be a whole number from 1" in cli(copied, "run", ok=False).stderr


def test_a_moved_home_keeps_its_results_views_and_models(finished, copied, monkeypatch, tmp_path):
    import mlflow

    shutil.rmtree(copied / "cache")
    assert "already up to date" in cli(copied, "run").stderr
    with duckdb.connect(copied / VIEWS, read_only=True) as views:
        assert views.sql("select count(*) from watchlist").fetchall()[0][0] == len(published(finished)["watchlist"])
        assert "copy" in views.sql("select sql from duckdb_views() where view_name = 'ratios'").fetchall()[0][0]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri(copied, plan(copied).settings))
    tables = published(finished)
    again = mlflow.pyfunc.load_model("models:/solvency-total@champion-2025Q4").predict(tables["forecast_inputs"])
    pd.testing.assert_frame_equal(again, tables["forecasts"][again.columns])
    runs = {
        run.info.run_name: run for run in mlflow.search_runs(experiment_names=["peer-groups"], output_format="list")
    }
    fusion = runs["2025Q4 fusion (simulated)"]
    assert fusion.info.artifact_uri.startswith(copied.root.as_uri())
    assert {"quarter", "method", "line", "input_hash", "dagster_run"} <= set(fusion.data.tags)
    panel = np.zeros((3, 8, int(fusion.data.params["ratios"])))
    fused = mlflow.pyfunc.load_model(f"runs:/{fusion.info.run_id}/model").predict(panel)
    assert (
        len(mlflow.pyfunc.load_model(f"runs:/{runs['2025Q4 clustering (simulated)'].info.run_id}/model").predict(fused))
        == 3
    )


@pytest.mark.slow
def test_two_runs_at_once_beside_an_analyst_equal_an_undisturbed_run(finished, copied):
    expected = published(finished)
    cli(copied, "status")
    shutil.rmtree(copied / "cache")
    with duckdb.connect(copied / VIEWS) as analyst:
        commands = [["--from", "2025Q3", "--force"], ["--force"]]
        runs = [
            subprocess.Popen([SOLVIGIL, "run", "--home", copied.root, *each], stderr=subprocess.PIPE, text=True)
            for each in commands
        ]
        messages = [process.communicate(timeout=600)[1] for process in runs]
        assert [process.returncode for process in runs] == [0, 0], messages
        assert analyst.sql("select distinct as_of from watchlist").fetchall() == [("2025Q4",)]
    assert all(line.startswith(("2025Q", "  ")) for message in messages for line in message.splitlines()), messages
    assert_same_tables(published(copied), expected)
    with duckdb.connect(copied / VIEWS) as analyst:
        assert len(analyst.sql("select distinct as_of from watchlist").fetchall()) == 2


@pytest.mark.slow
def test_a_backfill_in_lanes_equals_separate_runs_and_explains_a_failure(finished, copied):
    shutil.rmtree(copied / "cache")
    (copied / "settings.toml").write_text("[compute]\nworkers = 2\n")
    reports = cli(copied, "run", "--from", "2025Q1", "--force").stdout.splitlines()
    assert len(set(reports)) == 4
    assert_same_tables(published(copied), published(finished))
    (copied / "results" / "published").write_text("in the way")
    assert "Cannot use" in cli(copied, "run", "--from", "2024Q1", "--method", "published", ok=False).stderr


def test_a_busy_port_is_explained(copied):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is busy" in cli(copied, "ui", "--port", taken.getsockname()[1], ok=False).stderr


def test_the_guard_refuses_in_subprocesses(tmp_path, monkeypatch):
    monkeypatch.setenv("GUARD_LOG", str(tmp_path / "refused.log"))
    # Only the audit event is raised: no connection is attempted.
    event = "import sys; sys.audit('socket.connect', None, ('elsewhere.invalid', 443))"
    assert subprocess.run([sys.executable, "-c", event], capture_output=True).returncode == 1
    assert "elsewhere.invalid" in (tmp_path / "refused.log").read_text()
