import mlflow.pyfunc
import pandas as pd
import pytest

from benchmarks import schedule_p
from ml.reserves.scoring import score
from solvigil.simulation import simulate
from solvigil.stages import past_reserves
from solvigil.tracking import reserves as tracking
from tests.helpers import cli, exported, history, new_home, put, put_market, ranked
from tests.reserves.samples import as_filed, textbook


@pytest.fixture(scope="module")
def schedule(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("schedule"))
    put(home, schedule_p.triangles(), "schedule-p.csv")
    return home


def test_a_home_with_one_textbook_triangle_runs(home):
    put(home, as_filed(textbook("genins")).dropna(axis=1), "triangles.csv")
    cli(home, "run")
    found = exported(home, "reserves").iloc[0]
    assert [round(found["estimate"]), round(found["standard_error"])] == [18_680_856, 2_447_095]
    assert found[["booked", "strengthening_probability"]].isna().all()


@pytest.mark.slow
def test_the_warning_on_schedule_p(schedule):
    cli(schedule, "backtest", "--from", "2002Q4")
    rows = schedule_p.task(exported(schedule, "reserve_backtest"))
    scores = score(rows).set_index(["model", "metric"])["value"]
    assert scores["champion"][["rows", "strengthened"]].tolist() == [1190, 204]
    assert scores["champion", "auc"] > scores["last_development", "auc"] + 0.1
    assert scores["champion", "right_in_top_tenth"] >= 50
    assert scores["champion", "mae"] < 0.86 * scores["no_development", "mae"]
    assert 75 <= scores["champion", "coverage"] <= 85


def test_a_later_diagonal_changes_no_earlier_result(schedule, home):
    put(home, schedule_p.triangles().query("period <= 2002"), "schedule-p.csv")
    with_later, without = (history(each, "2002Q4") for each in (schedule, home))
    one, other = (each.reserves(each.plan.as_of).drop(columns="booked_source") for each in (with_later, without))
    assert one["strengthening_probability"].notna().sum() > 300
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_the_backtest_holds_what_was_forecast_at_the_time(schedule):
    known = history(schedule, "2003Q4")
    rows = past_reserves.replay(known, known.plan.as_of - 4).tables["reserve_backtest"].set_index("insurer")
    then = known.reserves(known.plan.as_of - 4).set_index("insurer").loc[rows.index]
    assert rows["probability"].tolist() == then["strengthening_probability"].tolist()
    assert set(rows["probability_from"]) == set(rows["size_from"]) == {"location_scale"}
    filed = schedule_p.triangles().query("insurer == 337 and accident_year <= 2002").groupby("period").sum()
    development = filed.at[2003, "incurred"] - filed.at[2002, "incurred"]
    assert rows.at["337", "actual"] == pytest.approx(development / (filed["incurred"] - filed["paid"])[2002])


def test_the_saved_champion_gives_the_published_probabilities(schedule, tmp_path):
    known = history(schedule, "2002Q4")
    found = known.reserve_warning(known.plan.as_of).work
    tracking.saved(found.chance.fit.learners[found.chance.champion])(tmp_path / "model")
    again = mlflow.pyfunc.load_model(str(tmp_path / "model")).predict(found.inputs)
    assert again.tolist() == pytest.approx(found.forecasts["probability"].tolist())


def test_the_insurer_that_hides_losses_is_listed_for_its_reserves_alone(home):
    market = simulate(insurers=20, quarters=24, seed=1, with_triangles=True, errors=0)
    put_market(home, market)
    put(home, market.triangles, "triangles.csv", simulated=True)
    (hider,) = market.insurers.loc[market.insurers["fate"] == "hides losses", "insurer"]
    table = ranked(home).tables["watchlist"].set_index("insurer")
    assert table.index[table["rule"] == "short_reserves"].tolist() == [hider]
    assert table.at[hider, "solvency_ratio"] > 150
    assert table.at[hider, "reasons"].startswith("Reserves look short by")


def test_without_triangles_the_returns_own_development_still_warns(home):
    rows = [
        (f"Insurer {number}", year, 3022 - year, year - 1523, year - 1923 if number < 3 else number - 10)
        for number in range(12)
        for year in range(2019, 2024)
    ]
    columns = ["insurer", "period", "equity", "net_claims_provision", "prior_year_development"]
    put(home, pd.DataFrame(rows, columns=columns))
    known = history(home)
    table = known.reserves(known.plan.as_of).set_index("insurer")
    found = table.loc["Insurer 0", ["booked", "one_year_development", "one_year_development_to_equity"]]
    assert found.tolist() == [500, 100, 10]
    assert table.at["Insurer 0", "strengthening_probability"] > 0.5 > table.at["Insurer 9", "strengthening_probability"]
    assert table["estimate"].isna().all()
