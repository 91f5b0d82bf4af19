import shutil
from graphlib import TopologicalSorter

import dagster as dg
import pytest

from dagster_project.instance import open_instance
from dagster_project.resources import configured
from solvigil.plan import Request
from solvigil.publication import results
from tests.helpers import plan, put


@pytest.fixture(scope="module")
def defs():
    from dagster_project.definitions import defs

    return defs


def ancestors(defs, name):
    keys = dg.AssetSelection.assets(name).upstream(include_self=False).resolve(defs.resolve_asset_graph())
    return {key.to_user_string() for key in keys}


def test_groups_run_one_way_from_the_returns(defs):
    specs = {spec.key: spec for spec in defs.resolve_all_asset_specs()}
    before = {spec.group_name: set() for spec in specs.values()}
    for spec in specs.values():
        before[spec.group_name] |= {specs[dep.asset_key].group_name for dep in spec.deps} - {spec.group_name}
    order = list(TopologicalSorter(before).static_order())
    assert order.index("returns") < order.index("dbt_checks") < order.index("dbt_marts") < order.index("committee")
    assert all(spec.description for spec in specs.values())


def test_the_papers_share_only_the_returns_with_the_supervisory_assets(defs):
    assert ancestors(defs, "publication") & ancestors(defs, "papers_publication") == {"figures"}
    assert {"published_ratios", "lstm_fusion", "published_dtw_matrix"} <= ancestors(defs, "clusters")
    assert {"solvency_ratios", "boruta", "learners"} <= ancestors(defs, "scores")


def alone(defs, home, name):
    """Materialise one asset, and return how many runs that took and what it gave."""
    with open_instance(home, on_terminal=True) as instance:
        before = instance.get_runs_count()
        done = defs.resolve_job_def("quarter").execute_in_process(
            configured(home, Request()), instance, "2025Q4", asset_selection=[dg.AssetKey(name)]
        )
        return instance.get_runs_count() - before, done.asset_value(name)


def test_an_asset_alone_recomputes_from_its_stored_upstreams(defs, copied):
    runs, outcome = alone(defs, copied, "watchlist")
    assert runs == 1
    assert outcome.notes["statuses"] == results.find(plan(copied))["statuses"]


def test_an_asset_alone_never_builds_on_outdated_upstreams(defs, copied):
    shutil.rmtree(copied / "results")
    put(copied, "insurer,period,available_capital\nSimulated Elm,2025Q4,-5\n")
    runs, outcome = alone(defs, copied, "watchlist")
    assert runs == 2
    assert outcome.tables["watchlist"].set_index("insurer").at["Simulated Elm", "status"] == "act"
