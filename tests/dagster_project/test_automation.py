from datetime import UTC, datetime

import dagster as dg
import pytest

from dagster_project.instance import open_instance
from solvigil.publication import results
from solvigil.returns import ledger
from tests.helpers import plan, put


@pytest.fixture
def dagster(copied, monkeypatch):
    monkeypatch.setenv("SOLVIGIL_HOME", str(copied.root))
    (copied / "settings.toml").write_text("[inbox]\nsettle_seconds = 0\n")
    from dagster_project.definitions import defs

    with open_instance(copied) as instance:
        yield defs, instance


def execute(dagster, request, job=None):
    defs, instance = dagster
    assert (
        defs.resolve_job_def(job or request.job_name)
        .execute_in_process(request.run_config, instance, request.partition_key)
        .success
    )


def sensor(dagster):
    defs, instance = dagster
    cursor = None

    def tick():
        nonlocal cursor
        result = defs.resolve_sensor_def("inbox").evaluate_tick(
            dg.build_sensor_context(cursor=cursor, definitions=defs, instance_ref=instance.get_ref())
        )
        cursor = result.cursor
        return result

    return tick


def test_a_schedule_tick_ends_in_a_pack_or_a_reason(dagster, copied):
    defs, instance = dagster
    schedule = defs.resolve_schedule_def("quarterly")

    def tick(*day):
        context = dg.build_schedule_context(
            instance, datetime(*day, 6, tzinfo=UTC), repository_def=defs.get_repository_def()
        )
        return schedule.evaluate_tick(context)

    assert "0 6 14 11 *" in schedule.cron_schedule
    assert "Nobody filed a return for 2026Q1" in tick(2026, 5, 15).skip_message
    (request,) = tick(2025, 11, 14).run_requests
    execute(dagster, request, "quarter")
    assert results.find(plan(copied, "2025Q3")).report.exists()


def test_a_dropped_file_is_awaited_loaded_once_and_refreshes_what_it_affects(dagster, copied):
    tick, path = sensor(dagster), copied / "inbox" / "resubmitted.csv"
    path.write_text("insurer,period,available_capital\n")
    assert not tick().run_requests
    path.write_text("insurer,period,available_capital\nSimulated Elm,2025Q4,1000000\n")
    assert not tick().run_requests
    (load,) = tick().run_requests
    execute(dagster, load)
    refresh = tick()
    assert not refresh.asset_events[0].passed and "stale: 2025Q4" in str(refresh.asset_events[1].metadata)
    (request,) = refresh.run_requests
    execute(dagster, request)
    result = results.find(plan(copied))
    assert len(ledger.read(copied)) == 2 and not path.exists()
    assert result["statuses"]["act"] >= 1 and result.report.exists()
    after = tick()
    assert not after.run_requests and after.asset_events[0].passed


def test_a_refused_file_is_set_aside_with_its_reason(dagster, copied):
    tick = sensor(dagster)
    (copied / "inbox" / "notes.csv").write_text("nothing of use\n")
    tick()
    execute(dagster, tick().run_requests[0])
    assert "no header" in (copied / "inbox" / "refused" / "notes.csv.reason.txt").read_text()
    assert not tick().run_requests


def test_partitions_follow_the_returns_whatever_year_they_start_in(dagster, copied):
    put(copied, "insurer,period,equity\nSimulated Elm,1987Q2,5\n", accept_periods=True)
    sensor(dagster)()
    assert dagster[1].get_dynamic_partitions("quarter")[:2] == ["1987Q2", "2024Q1"]
