import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from solvigil.returns.decisions import read_events
from solvigil.simulation import simulate
from solvigil.stages import backtest, past_warnings
from tests.helpers import assert_same_tables, grouped, history, new_home, publish, published, put, put_market


def publish_as_of(home, quarter=None, **choices):
    publish(home, quarter, **choices)
    return published(home, quarter, **choices)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["supervisory", "published"])
def test_later_periods_change_nothing_even_when_poisoned(tmp_path, method):
    market = simulate(14, 16, seed=2, models=2)
    returns = market.returns.sort_values("period", kind="stable")
    if method == "published":  # its full grids are left to the slow tests
        returns = returns.drop(columns="required_capital")
    short, long, early = new_home(tmp_path / "short"), new_home(tmp_path / "long"), returns["period"] <= "2024Q4"
    put_market(short, market, returns[early])
    returns.loc[~early, returns.columns[2:]] *= -1000
    put_market(long, market, returns)
    assert_same_tables(publish_as_of(short, "2024Q4", method=method), publish_as_of(long, "2024Q4", method=method))


@pytest.mark.parametrize("planted", [3, 4, 5, 6])
def test_planted_groups_are_recovered(home, planted):
    market = simulate(60, 16, seed=100 + planted, models=planted, eventful=False)
    put_market(home, market)
    groups = grouped(home)[1].tables["groups"].merge(market.insurers)
    assert adjusted_rand_score(groups["model"], groups["group"].fillna(0)) >= 0.9
    assert groups.query("group == 1")["model"].iloc[0] in ("commercial", "mutual")


def medical(insurers, periods, premium):
    rows = [(f"I{n}", 2000 + year, premium(n, year)) for n in range(insurers) for year in range(periods)]
    table = pd.DataFrame(rows, columns=["insurer", "period", "gross_written_premium"])
    shares = {"net_claims_paid": 0.5, "net_claims_incurred": 0.75, "underwriting_profit": 0.125}
    return table.assign(**{item: share * table["gross_written_premium"] for item, share in shares.items()})


@pytest.mark.slow
@pytest.mark.parametrize("method", ["supervisory", "published"])
@pytest.mark.parametrize(
    ("insurers", "periods", "reason"), [(3, 5, "need 6 insurers"), (8, 2, "needs 3 periods"), (8, 5, "constant")]
)
def test_too_little_data_gives_a_reason_and_a_report(home, method, insurers, periods, reason):
    put(home, medical(insurers, periods, lambda n, year: 800 + 8 * year))
    result = publish(home, method=method)
    assert reason in result["skipped"]["groups"]
    assert "capital" in result["skipped"]["forecasts"]
    assert reason in result.report.read_text()


@pytest.mark.slow
def test_boruta_confirming_nothing_is_stated_and_five_models_remain(home):
    random = np.random.default_rng(3)
    table = pd.DataFrame(
        [(f"I{n}", year) for n in range(15) for year in range(2000, 2004)], columns=["insurer", "period"]
    )
    put(
        home,
        table.assign(
            total_assets=100,
            cash=5,
            liquid_assets=50 + table.index // 4 % 2,
            required_capital=10,
            available_capital=random.uniform(8, 30, 60),
        ),
    )
    result = publish(home, method="published")
    assert "confirmed no ratio" in " ".join(result["remarks"])
    assert set(pd.read_parquet(result.table("scores"))["features"]) == {"all"}


@pytest.mark.slow
def test_slow_failures_are_ranked_early_and_better_than_by_the_solvency_or_combined_ratio(home):
    market = simulate(100, 32, seed=100)
    put_market(home, market)
    events = [event for event in read_events(market.write(home.root.parent)["events"]) if "slow" in event.event]
    scores = past_warnings.replay(history(home), 0, events).tables["warning_scores"].set_index("ranking")
    assert scores.at["watchlist_rank", "listed_a_year_ahead"] >= 80
    positions = scores.loc[["watchlist_rank", "solvency_ratio", "combined_ratio"], "mean_position_a_year_ahead"]
    assert positions.idxmin() == "watchlist_rank"


@pytest.mark.slow
def test_the_demos_intervals_hold_in_each_third_by_level_and_by_trend(home):
    put_market(home, simulate())
    scores = backtest.replay(history(home), 0, []).tables["backtest_scores"]
    assert set(scores["model"]) == {"champion", "persistence", "table", "published"}
    thirds = scores.query("model == 'champion' and metric.str.startswith('coverage_')")
    assert thirds["value"].between(72, 88).tolist() == [True] * 6
