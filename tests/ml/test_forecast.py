import numpy as np
import pandas as pd
import pytest

from ml.solvency import backtest, forecast, history
from ml.solvency.forecast import PERSISTENCE, Recipe

RECIPE = Recipe(["signal"], minimum=100, watch=150, boruta_iterations=12)


def panel(pull, insurers=60, quarters=22, step=1):
    """Log ratios that a known signal moves by `pull` each quarter, with each insurer's own volatility."""
    random = np.random.default_rng(0)
    signal, volatility = random.normal(size=(insurers, 1)), random.choice([0.01, 0.12], (insurers, 1))
    ratio = 250 * np.exp((pull * signal + volatility * random.normal(size=(insurers, quarters))).cumsum(axis=1))
    rows = pd.DataFrame(
        {
            "insurer": np.repeat([f"I{n:02}" for n in range(insurers)], quarters),
            "quarter": np.tile(np.arange(quarters), insurers),
            "solvency_ratio": ratio.ravel(),
            "signal": np.repeat(signal, quarters),
        }
    )
    rows = rows.assign(required_capital=1.0, available_capital=rows["solvency_ratio"] / 100, equity=np.nan)
    return rows[rows["quarter"] % step == step - 1]


def outlook(panel, origin, recipe, explain=False):
    return forecast.outlook(panel, origin, recipe, forecast.fit_years(panel, origin, recipe), explain=explain)


def test_a_drift_is_counted_once():
    rows = panel(0, insurers=40)
    steps = np.random.default_rng(1).normal(0.025, 0.04, (40, 22))
    rows["solvency_ratio"] = 200 * np.exp(steps.cumsum(axis=1)).ravel()
    rows["available_capital"] = rows["solvency_ratio"] / 100
    found = outlook(rows, 21, RECIPE)
    assert found.champion != PERSISTENCE
    assert np.log(found.forecasts["q50"] / found.forecasts["current"]).mean() == pytest.approx(0.1, abs=0.03)


def test_a_random_walk_keeps_no_change_and_learns_its_intervals():
    found = outlook(panel(0), 21, RECIPE)
    widths = np.log(found.forecasts["high"] / found.forecasts["low"])
    assert (found.champion, found.learned_interval) == (PERSISTENCE, True)
    assert found.forecasts["predicted"].equals(found.forecasts["current"])
    assert widths.quantile(0.8) > 3 * widths.quantile(0.2)


def test_a_real_signal_makes_a_champion_and_is_named_as_its_driver():
    found = outlook(panel(0.06), 21, RECIPE, explain=True)
    table = found.forecasts
    assert found.champion != PERSISTENCE
    assert table["drivers"].str.contains("signal").mean() > 0.5
    assert (table["low"] <= table["predicted"]).all() and (table["predicted"] <= table["high"]).all()
    assert (table["breach_probability"] <= table["watch_probability"]).all()


def test_a_short_yearly_history_says_so():
    found = outlook(panel(0.06, quarters=12, step=4), 11, RECIPE)
    assert found.champion == PERSISTENCE
    assert "too short" in found.note
    assert found.forecasts["low"].notna().all()


def test_poison_after_the_origin_changes_no_forecast_scaler_or_selection():
    clean = panel(0.06, insurers=30)
    poisoned = clean.copy()
    poisoned.loc[poisoned["quarter"] > 16, ["solvency_ratio", "signal", "available_capital", "required_capital"]] = 1e9
    one, other = outlook(clean, 16, RECIPE, explain=True), outlook(poisoned, 16, RECIPE, explain=True)
    pd.testing.assert_frame_equal(one.forecasts, other.forecasts, check_exact=True)
    pd.testing.assert_frame_equal(one.field.selection, other.field.selection, check_exact=True)
    networks = [found.field.learners["neural_network", "all"] for found in (one, other)]
    assert np.array_equal(networks[0]["scale"].mean_, networks[1]["scale"].mean_)
    assert np.array_equal(networks[0]["impute"].statistics_, networks[1]["impute"].statistics_)


def test_negative_and_huge_ratios_move_the_right_way():
    current = np.array([-80.0, 0.0, 200.0, 1e6])
    assert np.array_equal(history.moved(current, np.zeros(4)), current)
    assert (history.moved(current, np.full(4, -0.2)) < current).all()


def test_scores_match_a_hand_calculation():
    rows = pd.DataFrame(
        {"insurer": ["A", "B"], "origin": 0, "current": 120.0, "actual": [60.0, 120.0], "predicted": 120.0}
    )
    rows = rows.assign(q05=120.0, low=120.0, q25=120.0, q50=120.0, q75=120.0, high=120.0, q95=120.0)
    rows = rows.assign(breach_probability=[0.6, 0.2], model="persistence")
    scores = backtest.score(rows, 100, 0).set_index("metric")["value"]
    expected = {"mae": np.log(2) / 2, "pinball": np.log(2) / 4, "coverage": 50, "brier": 0.1, "new_breach_recall": 100}
    assert scores[list(expected)].to_dict() == pytest.approx(expected)
