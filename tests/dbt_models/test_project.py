import os
import shutil
import subprocess

import pandas as pd
import yaml

from solvigil.config.definitions import RATIOS
from solvigil.home import database
from solvigil.returns.items import IS_FLOW
from solvigil.warehouse import project
from tests.helpers import ROOT, SOLVIGIL, cli, marts, put_market


def test_dbt_builds_a_home_and_the_replay_equals_it(home, market, monkeypatch):
    monkeypatch.setenv("DBT_TARGET", "another-projects")
    put_market(home, market)
    assert "ERROR=0" in cli(home, "dbt", "build", "--exclude-resource-type", "unit_test").stdout
    with database.connect(home / "dbt" / project.WAREHOUSE) as connection:
        assert set(IS_FLOW) <= set(connection.table("int_returns").columns)
        built = connection.sql("from ratios order by all").df()
    pd.testing.assert_frame_equal(built, marts(home)("ratios"), check_exact=True)


def test_every_model_and_seed_is_described():
    nodes = project.manifest()["nodes"].values()
    assert all(node["description"] for node in nodes if node["resource_type"] in ("model", "seed"))


def test_dbt_builds_tests_and_documents_by_itself(tmp_path):
    left_by_hand = shutil.ignore_patterns("target", "logs", "*.duckdb")
    folder = shutil.copytree(ROOT / "dbt_models", tmp_path / "dbt_models", ignore=left_by_hand)
    bare = {name: value for name, value in os.environ.items() if not name.startswith(("DBT_", "SOLVIGIL_"))}
    for command in (["build"], ["docs", "generate"]):
        done = subprocess.run(
            [SOLVIGIL.with_name("dbt"), *command], cwd=folder, env=bare, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout
    with database.connect(folder / project.WAREHOUSE) as connection:
        assert connection.sql("from ratios where ratio = 'solvency_ratio'").df()["insurer"].nunique() == 10
    assert "model.solvigil.ratios" in (folder / "target" / "catalog.json").read_text()


def test_every_ratio_is_worked_by_hand_in_a_unit_test():
    expected = set()
    for path in (ROOT / "dbt_models").glob("[im]*/**/*.yml"):
        for test in yaml.safe_load(path.read_text()).get("unit_tests", []):
            rows = test["expect"]["rows"]
            if isinstance(rows, str):
                expected |= set(rows.replace("\n", ",").split(","))
            else:
                expected |= {*(row.get("ratio") for row in rows), *(column for row in rows for column in row)}
    assert set(RATIOS) - expected == set()
