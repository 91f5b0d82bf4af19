from datetime import UTC, datetime, timedelta

import dagster as dg
import pandas as pd
import pytest

from dagster_project.assets.outcomes import preview
from dagster_project.assets.rules import RULES
from dagster_project.automation import owed
from dagster_project.definitions import defs
from dagster_project.instance import open_instance, recover
from dagster_project.io_manager import QUIET
from solvigil.plan import Market
from solvigil.publication import results
from solvigil.returns import inbox, ledger
from tests.helpers import plan, published, put

CORRECTION = "insurer,period,available_capital\nSimulated Elm,2025Q4,1000000\n"


@pytest.fixture
def instance(copied, monkeypatch):
    monkeypatch.setenv("SOLVIGIL_HOME", str(copied.root))
    (copied / "settings.toml").write_text("[inbox]\nsettle_seconds = 0\n")
    with open_instance(copied) as instance:
        yield instance


@pytest.fixture
def tick(instance):
    cursor = None

    def evaluate():
        nonlocal cursor
        context = dg.build_sensor_context(cursor=cursor, definitions=defs, instance_ref=instance.get_ref())
        result = defs.resolve_sensor_def("inbox").evaluate_tick(context)
        cursor = result.cursor
        return result.run_requests

    return evaluate


def execute(instance, request):
    job = defs.resolve_job_def(request.job_name)
    return job.execute_in_process(request.run_config | QUIET, instance, tags=request.tags, raise_on_error=False)


def launch(instance, request, status):
    """A run as the daemon would have recorded it, whose process is not there."""
    run = dg.DagsterRun(request.job_name, tags=request.tags, status=dg.DagsterRunStatus[status])
    return instance.add_run(run)


def check(instance, asset, name):
    key = dg.AssetCheckKey(dg.AssetKey(asset), name)
    return instance.event_log_storage.get_latest_asset_check_execution_by_key([key])[key].evaluation


def arrive(home, content=CORRECTION, name="late.csv"):
    (home / "inbox" / name).write_text(content)
    inbox.take(home, name)


def test_a_schedule_tick_names_its_quarter_or_a_reason(instance):
    schedule = defs.resolve_schedule_def("quarterly")

    def tick(*day):
        moment = datetime(*day, 6, tzinfo=UTC)
        return schedule.evaluate_tick(dg.build_schedule_context(instance, moment, None, defs.get_repository_def()))

    assert "0 6 14 11 *" in schedule.cron_schedule
    assert "Nobody filed a return for 2026Q1" in tick(2026, 5, 15).skip_message
    assert [request.partition_key for request in tick(2025, 11, 14).run_requests] == ["2025Q3"]


def test_missed_ticks_are_made_up_back_to_the_first_load(copied):
    market = Market.read(copied)
    market.loads[0].loaded_at = "2025-06-01T00:00:00+00:00"
    third = datetime(2025, 11, 14, 6, tzinfo=UTC)

    def missed(now):
        return [each.period for each in owed.after_missed_ticks(market, now)]

    assert missed(third - timedelta(minutes=1)) == ["2025Q1", "2025Q2"]
    assert missed(third) == missed(third + timedelta(400)) == ["2025Q1", "2025Q2", "2025Q3"]  # 2025Q4 has a result


def test_a_dropped_file_is_awaited_loaded_once_and_refreshes_what_it_affects(instance, tick, copied):
    path = copied / "inbox" / "resubmitted.csv"
    path.write_text("insurer,period,available_capital\n")
    assert not tick()
    path.write_text(CORRECTION)
    assert not tick()
    (load,) = tick()
    assert execute(instance, load).success
    (refresh,) = tick()
    assert "2025Q4" in check(instance, "figures", "results_are_current").description
    assert execute(instance, refresh).success
    assert len(ledger.read(copied)) == 2 and not path.exists()
    assert results.find(plan(copied))["statuses"]["act"] >= 1
    assert not tick() and check(instance, "figures", "results_are_current").passed


def test_a_correction_during_a_run_waits_for_it_and_is_then_picked_up(instance, tick, copied):
    arrive(copied)
    (first,) = tick()
    run = launch(instance, first, "STARTED")
    arrive(copied, CORRECTION.replace("1000000", "2000000"))
    assert not tick()
    instance.report_run_canceled(run)
    (second,) = tick()
    assert second.partition_key == "2025Q4"


def test_a_refresh_cut_off_by_a_restart_is_tried_again_but_not_for_ever(instance, tick, copied):
    arrive(copied)
    for _ in range(owed.MAX_TRIES):
        (refresh,) = tick()
        launch(instance, refresh, "STARTED")
        recover(copied, instance, grace_seconds=-1)
    assert not tick() and not check(instance, "figures", "results_are_current").passed


def test_a_refused_file_or_folder_fails_the_run_and_a_check_but_not_its_neighbours(instance, tick, copied):
    (copied / "inbox" / "notes.csv").write_text("nothing of use\n")
    (copied / "inbox" / "Q4 returns").mkdir()
    (copied / "inbox" / "Q4 returns" / "elm.csv").write_text(CORRECTION)
    (copied / "inbox" / "late.csv").write_text(CORRECTION)
    tick()
    done = execute(instance, tick()[0])
    failure = done.failure_data_for_node("figures").user_failure_data.description
    assert "Refused notes.csv: " in failure and "no header" in failure and "Q4 returns is a folder" in failure
    assert (copied / "inbox" / "refused" / "Q4 returns" / "elm.csv").exists()
    assert [request.job_name for request in tick()] == ["quarter"]
    assert set(check(instance, "figures", "inbox_is_clear").metadata) == {"notes.csv", "Q4 returns"}

    inbox.dismiss(copied, "Q4 returns")
    arrive(copied, name="notes.csv")
    tick()
    assert check(instance, "figures", "inbox_is_clear").passed


def test_a_typo_in_the_decisions_fails_the_tick_and_a_check_until_it_is_mended(instance, tick, copied):
    header = (copied / "decisions.csv").read_text()
    (copied / "decisions.csv").write_text(f"{header}Simulated Elm,2025Q4,,equity,acept,,Seen\n")
    arrive(copied)
    with pytest.raises(dg.Failure, match="row 2: action is 'acept'"):
        tick()
    assert "decisions.csv, row 2" in check(instance, "figures", "inputs_are_readable").description
    (copied / "decisions.csv").write_text(header)
    assert tick() and check(instance, "figures", "inputs_are_readable").passed


def test_each_rule_is_a_check_on_the_quarter_with_its_count_and_first_findings(instance, copied):
    queries = published(copied)["queries"]
    counts = queries["rule"].value_counts()
    assert len(counts) > 1
    for rule in RULES:
        found = check(instance, "queries", rule)
        assert (found.partition, found.passed) == ("2025Q4", rule not in counts)
        assert found.metadata["findings"].value == counts.get(rule, 0)
        assert found.passed or "Simulated" in found.metadata["first findings"].value
    assert check(instance, "queries", "queries_have_message_and_source").partition == "2025Q4"


def test_checks_executed_with_no_partition_give_the_latest_quarters_verdicts(instance, copied):
    keys = [key for key in defs.resolve_asset_graph().asset_check_keys if key.asset_key == dg.AssetKey("queries")]
    before = {key.name: check(instance, "queries", key.name).passed for key in keys}
    job = defs.resolve_implicit_global_asset_job_def().get_subset(
        asset_selection=set(), asset_check_selection=set(keys)
    )
    done = job.execute_in_process(QUIET, instance)
    assert {each.check_name: each.passed for each in done.get_asset_check_evaluations()} == before


def test_the_launchpad_rejects_a_misspelt_method():
    with pytest.raises(dg.DagsterInvalidConfigError, match="method"):
        config = {"resources": {"solvigil": {"config": {"method": "supervisry"}}}}
        dg.validate_run_config(defs.resolve_job_def("quarter"), config)


def test_a_preview_tells_close_models_apart():
    assert "0.1234561" in preview(pd.DataFrame({"mae": [0.1234561, 0.1234568]})).value


def test_partitions_follow_the_returns_whatever_year_they_start_in(instance, tick, copied):
    put(copied, "insurer,period,equity\nSimulated Elm,1987Q2,5\n", accept_periods=True)
    tick()
    assert instance.get_dynamic_partitions("quarter")[:2] == ["1987Q2", "2024Q1"]
