import pandas as pd

from solvigil.home import database
from solvigil.returns.items import IS_FLOW
from solvigil.warehouse import project
from tests.helpers import cli, marts, put_market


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
