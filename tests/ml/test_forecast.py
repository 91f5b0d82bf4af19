import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest
import skops.io

from ml.solvency import backtest, forecast, history
from ml.solvency.choice import PERSISTENCE
from ml.solvency.forecast import Recipe
from solvigil.tracking import parts
from solvigil.tracking.champion import saved_champion

RECIPE = Recipe(["signal"], minimum=100, watch=150, boruta_iterations=12)


def market(steps, start=250, **ratios):
    """A panel from each insurer's quarterly steps in the log ratio."""
    insurers, quarters = steps.shape
    rows = pd.DataFrame(
        {
            "insurer": np.repeat([f"I{n:03}" for n in range(insurers)], quarters),
            "quarter": np.tile(np.arange(quarters), insurers),
            "solvency_ratio": (start * np.exp(steps.cumsum(axis=1))).ravel(),
            **{name: np.repeat(values, quarters) for name, values in ratios.items()},
        }
    )
    return rows.assign(required_capital=1.0, available_capital=rows["solvency_ratio"] / 100, equity=np.nan)


def panel(pull, insurers=60, quarters=22, step=1, name="signal"):
    """Log ratios that a known signal moves by `pull` each quarter, with each insurer's own volatility."""
    random = np.random.default_rng(0)
    signal, volatility = random.normal(size=(insurers, 1)), random.choice([0.01, 0.12], (insurers, 1))
    rows = market(pull * signal + volatility * random.normal(size=(insurers, quarters)), **{name: signal})
    return rows[rows["quarter"] % step == step - 1]


def outlook(panel, origin, recipe, explain=False):
    return forecast.outlook(panel, origin, recipe, forecast.fit_years(panel, origin, recipe), explain=explain)


def with_outcomes(forecasts, panel):
    outcomes = panel[["insurer", "quarter", "solvency_ratio"]].set_axis(["insurer", "target", "actual"], axis=1)
    rows = forecasts.merge(outcomes)
    return rows.assign(covered=rows["actual"].between(rows["low"], rows["high"]))


@pytest.fixture(scope="module")
def signalled():
    return outlook(panel(0.06, quarters=28, name="combined_ratio"), 27, RECIPE, explain=True)


@pytest.mark.parametrize("drift", [0.1, -0.1])
def test_a_drift_is_counted_once_and_its_interval_holds(drift):
    rows = market(np.random.default_rng(1).normal(drift / 4, 0.04, (300, 28)), start=400)
    found = outlook(rows, 23, RECIPE)
    scored = with_outcomes(found.forecasts, rows)
    assert found.champion != PERSISTENCE
    assert np.log(scored["q50"] / scored["current"]).mean() == pytest.approx(drift, abs=0.02)
    assert (scored["actual"] < scored["low"]).mean() == pytest.approx(0.1, abs=0.05)
    assert scored["covered"].mean() == pytest.approx(0.8, abs=0.06)


def test_the_interval_holds_for_weak_and_for_falling_insurers():
    random = np.random.default_rng(2)
    steps = np.zeros((900, 28))
    for quarter in range(28):
        has_fallen = steps[:, max(0, quarter - 4) : quarter].sum(axis=1) < -0.05
        steps[:, quarter] = random.normal(0, np.where(has_fallen, 0.1, 0.03))
    rows = market(steps)
    # With no fits there are no forests, so this is the table and its widening alone.
    scored = pd.concat(with_outcomes(forecast.outlook(rows, at, RECIPE, {}).forecasts, rows) for at in (19, 23))
    for column in ("current", "trend"):
        assert scored["covered"].groupby(pd.qcut(scored[column], 3).to_numpy()).mean().between(0.72, 0.88).all()


def test_a_random_walk_keeps_no_change_and_learns_its_intervals():
    found = outlook(panel(0), 21, RECIPE)
    widths = np.log(found.forecasts["high"] / found.forecasts["low"])
    assert found.champion == PERSISTENCE
    assert found.forecasts["predicted"].equals(found.forecasts["current"])
    assert widths.quantile(0.8) > 3 * widths.quantile(0.2)


def test_a_real_signal_makes_a_champion_and_is_named_as_its_driver(signalled):
    table = signalled.forecasts
    assert signalled.champion != PERSISTENCE and signalled.learned_interval
    assert table["drivers"].str.contains("combined ratio").mean() > 0.5
    assert (table["low"] <= table["predicted"]).all() and (table["predicted"] <= table["high"]).all()
    assert table["like_outcomes"].gt(0).all() and table["like_coverage"].between(60, 100).all()
    assert (table["breach_probability"] <= table["watch_probability"]).all()


def test_the_stored_champion_makes_the_published_numbers(signalled, tmp_path):
    saved_champion(signalled.model)(tmp_path / "model")
    assert not [
        name for name in skops.io.get_untrusted_types(file=tmp_path / "model" / parts.FILE) if name.startswith("ml.")
    ]
    again = mlflow.pyfunc.load_model(str(tmp_path / "model")).predict(signalled.inputs)
    assert {"predicted", "low", "high", "breach_probability"} <= set(again)
    pd.testing.assert_frame_equal(again, signalled.forecasts[again.columns], check_exact=True)


def test_breach_probabilities_count_where_breaches_can_be_foreseen():
    random = np.random.default_rng(3)
    rows = market(random.normal(0, 0.06, (400, 24)), start=random.uniform(90, 250, (400, 1)))
    scored = with_outcomes(forecast.outlook(rows, 19, RECIPE, {}).forecasts, rows)
    assert scored["breach_probability_counts"].all()
    assert scored["breach_probability"].mean() == pytest.approx((scored["actual"] < 100).mean(), abs=0.03)


def test_breach_probabilities_do_not_count_where_breaches_strike_at_random():
    random = np.random.default_rng(4)
    rows = market(random.normal(0, 0.1, (200, 24)), start=150)
    # Owners always top up at 105%, and a rare accident breaches anybody for one quarter.
    rows["solvency_ratio"] = np.where(random.random(len(rows)) < 0.01, 60, rows["solvency_ratio"].clip(lower=105))
    table = forecast.outlook(rows, 23, RECIPE, {}).forecasts
    assert not table["breach_probability_counts"].any()
    assert table.loc[table["current"] >= 100, "breach_probability"].max() < 0.05


def test_a_market_with_no_outcomes_has_no_interval_or_probability():
    found = outlook(panel(0, quarters=3), 2, RECIPE)
    assert found.forecasts[["low", "high", "breach_probability", "base_rate"]].isna().all(axis=None)
    assert not found.forecasts["breach_probability_counts"].any()
    assert "An interval needs 20" in found.note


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
    pd.testing.assert_frame_equal(one.fit.selection, other.fit.selection, check_exact=True)
    networks = [found.fit.learners["neural_network", "all"] for found in (one, other)]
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
    rows = rows.assign(breach_probability=[0.6, 0.2], base_rate=0.5, trend=0.0, target=4, model="persistence")
    scores = backtest.score(rows, 100, 0).set_index("metric")["value"]
    expected = {"mae": np.log(2) / 2, "pinball": np.log(2) / 4, "coverage": 50, "brier": 0.1, "new_breach_recall": 100}
    expected["brier_skill"] = 1 - 0.1 / 0.25
    assert scores[list(expected)].to_dict() == pytest.approx(expected)
