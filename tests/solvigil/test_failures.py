import mlflow
import pandas as pd
import pytest

import solvigil_app
from solvigil import UserError
from solvigil.config import quarters
from solvigil.plan import Market
from solvigil.publication import results
from solvigil.report.validation import page
from solvigil.returns.decisions import Event
from solvigil.stages import backtest, failures
from solvigil.tracking import store
from tests.helpers import history, new_home, plan, publish, put

YEARS = range(2010, 2020)
# Two fail each year, with equity that dwindles over the three years before.
FAILURES = {f"<b>Failed {number}": 2012 + number // 2 for number in range(18)}


def write_events(home, failures):
    rows = [(insurer, f"{year}-06-30", "wound up") for insurer, year in failures.items()]
    pd.DataFrame(rows, columns=["insurer", "date", "event"]).to_csv(home / "events.csv", index=False)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    home, ends = new_home(tmp_path_factory.mktemp("failures")), FAILURES | {f"Sound {n}": 2100 for n in range(20)}
    rows = pd.DataFrame(
        [
            (insurer, year, 1000 + 7 * number + year % 100, 40 * min(end - year, 4 + number % 5))
            for number, (insurer, end) in enumerate(ends.items())
            for year in YEARS
            if year < end
        ],
        columns=["insurer", "period", "total_assets", "equity"],
    )
    put(home, rows)
    exits = [(insurer, f"{year}Q2") for insurer, year in FAILURES.items()]
    pd.DataFrame(exits, columns=["insurer", "exited"]).to_csv(home / "register.csv", index=False)
    return home


@pytest.fixture
def market(loaded):
    write_events(loaded, FAILURES)
    return loaded


def stated(home, quarter=None):
    known = history(home, quarter)
    selection = failures.select(known.evidence(known.plan.as_of), known.plan.events, known.plan, known.memo.spread)
    return failures.predict(selection, known.plan)


@pytest.mark.slow
def test_events_fill_the_column_and_make_results_stale(market):
    write_events(market, {})
    result = publish(market)
    assert pd.read_parquet(result.table("watchlist"))["failure_probability"].isna().all()
    assert "Failure probabilities are empty: events.csv lists no failure" in " ".join(result["remarks"])

    write_events(market, FAILURES)
    assert result.staleness(Market.read(market)) == "the events changed"
    result = publish(market)
    table = pd.read_parquet(result.table("watchlist")).set_index("insurer")
    chances = table["failure_probability"]
    assert chances.notna().equals(table["status"].ne("exited"))
    assert set(chances.nlargest(2).index) == {"<b>Failed 16", "<b>Failed 17"}
    assert "calibrated on 16 failures" in " ".join(result["remarks"])

    client = mlflow.MlflowClient(store.uri(market, plan(market).settings))
    runs = client.search_runs([client.get_experiment_by_name("failure-probability").experiment_id])
    assert {"calibrated_score", "base_rate", "xgboost", "neural_network"} <= {
        run.data.params["learner"] for run in runs
    }
    assert sum(run.data.tags.get("champion") == "True" for run in runs) == 1


def test_a_quarter_knows_nothing_of_later_events(market):
    before, key = stated(market, "2015Q4"), plan(market, "2015Q4").key
    write_events(market, FAILURES | {"Sound 1": 2016})
    pd.testing.assert_frame_equal(stated(market, "2015Q4").work.probabilities, before.work.probabilities)
    assert plan(market, "2015Q4").key == key


def test_too_few_events_and_unknown_names_are_said(market):
    write_events(market, {"<b>Failed 0": 2012, "Nobody": 2013})
    outcome = stated(market)
    assert outcome.skipped.endswith("has 1") and "'Nobody' matches no insurer" in outcome.remarks[0]
    with pytest.raises(UserError, match="'Nobody', who has no returns"):
        backtest.replay(history(market), 0, plan(market).events)


def test_the_backtest_states_what_a_run_would_have_and_writes_its_page(market):
    solvigil_app.launch.backtest(plan(market), {"events": "", "start": "2015Q4"})
    result = results.find(plan(market), results.BACKTEST)
    rows = pd.read_parquet(result.table("failure_backtest"))
    # The events end in mid-2020, so the list of 2018 is too young to score.
    assert sorted(set(rows["origin"])) == ["2015Q4", "2016Q4", "2017Q4"]
    then = rows[rows["origin"] == "2016Q4"].merge(stated(market, "2016Q4").work.probabilities, on="insurer")
    assert then["failure_probability_x"].tolist() == pytest.approx(then["failure_probability_y"].tolist())
    text = result.report.read_text()
    assert "&lt;b&gt;Failed 12" in text and "<b>Failed" not in text
    assert "Insurers that looked solvent and filed on time" in text


def test_a_young_backtest_says_that_it_is_too_early(market):
    events = [Event("Sound 1", quarters.parse("2020Q1"), "wound up")]
    outcome = backtest.replay(history(market), quarters.parse("2019Q4"), events)
    assert "too early" in " ".join(outcome.remarks) and "failure_scores" in outcome.notes["missing"]
    assert outcome.tables["warning_scores"]["false_alarms"].isna().all()
    assert b"Lead time" in page(outcome, plan(market))
