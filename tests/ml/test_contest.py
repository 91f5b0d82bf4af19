import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from ml.contest import rolling
from ml.contest.learners import LEARNERS, Learner
from ml.contest.noise import Bootstrap, beats, holds_across_insurers, interval
from ml.parallel import in_turn


def grid(insurers, quarters):
    quarter = np.tile(np.arange(quarters), insurers)
    return pd.DataFrame(
        {"insurer": np.repeat(np.arange(insurers), quarters), "quarter": quarter, "target": quarter + 4}
    )


def test_one_lucky_insurer_does_not_make_a_champion():
    record, baseline = grid(30, 12), np.ones(360)
    assert not beats(np.where(record["insurer"] == 0, 0, 1.0), baseline, record)
    assert beats(baseline - 0.1 + np.random.default_rng(0).normal(0, 0.1, 360), baseline, record, rivals=10)


@pytest.mark.parametrize("quarters", [5, 9, 12])
def test_a_common_shock_seldom_makes_a_false_champion(quarters):
    """Nothing can be foreseen. The rival forecasts the market's past drift, as a learner would."""
    random, record, crowned, crowned_by_insurers = np.random.default_rng(0), grid(100, quarters), [], []
    for _ in range(300):
        level = (random.normal(0, 0.03, (100, 16 + quarters)) + random.normal(0, 0.03, 16 + quarters)).cumsum(axis=1)
        change = level[:, 4:] - level[:, :-4]
        drift = [change[:, : quarter - 3].mean() for quarter in range(12, 12 + quarters)]
        losses, baseline = np.abs(change[:, 12:] - drift).ravel(), np.abs(change[:, 12:]).ravel()
        crowned.append(beats(losses, baseline, record, rivals=10))
        crowned_by_insurers.append(holds_across_insurers(baseline - losses, record, 0.005))
    assert np.mean(crowned) <= 0.05 < np.mean(crowned_by_insurers) / 2


def test_the_bootstrap_allows_for_a_common_shock():
    random, rows, held = np.random.default_rng(0), grid(40, 40), []
    bootstrap = Bootstrap(rows["insurer"], rows["quarter"], 4, seed=0)
    for _ in range(200):
        shocks = np.convolve(random.normal(size=43), np.ones(4), "valid")
        values = shocks[rows["quarter"]] + random.normal(size=len(rows))
        _, low, high = interval(bootstrap.ratios(values, np.ones(len(rows))))
        held.append(low <= 0 <= high)
    assert np.mean(held) >= 0.8


def test_a_sixth_learner_is_one_entry_and_the_contest_answers_yes_or_no(monkeypatch):
    monkeypatch.setitem(LEARNERS, "ridge", Learner(Ridge, {}, {"alpha": [1.0]}, {"alpha": [1.0]}, standardised=True))
    random, rows = np.random.default_rng(0), grid(200, 28).query("quarter % 4 == 3")
    rows = rows.assign(signal=random.random(len(rows)), noise=random.random(len(rows)))
    rows["happened"] = random.random(len(rows)) < rows["signal"]
    task = rolling.Task("happened", ["signal", "noise"], True, 20, 0)
    fits, record = rolling.fit_years(rows, task, [15, 19, 23, 27], in_turn), rows.query("15 <= quarter <= 23")
    verdict = rolling.judge(record, np.full(len(record), 0.5), task, fits)
    assert verdict.winner is not None and verdict.losses["ridge", "boruta"] < 0.19
    assert all(each.min() >= 0 and each.max() <= 1 for each in verdict.forecasts.values())
    assert rolling.judge(record, record["signal"].to_numpy(), task, fits).winner is None
