import pytest

from solvigil.config import quarters
from solvigil.returns.decisions import read_events
from solvigil.stages import backtest
from tests.helpers import history


@pytest.mark.slow
def test_the_dental_plans_out_of_time(real, loaded):
    folder = real / "brazil-dental"
    home = loaded("brazil-dental/returns.csv", basis="ytd", register=folder / "register.csv")
    tables = backtest.replay(history(home), quarters.parse("2014Q4"), read_events(folder / "events.csv")).tables
    rows, scores = tables["failure_backtest"], tables["failure_scores"].query("population == 'all'")
    scores = scores.set_index(["ranking", "metric"])
    assert (len(rows), rows["failed"].sum(), rows["failure_probability"].count()) == (1622, 73, 1622)
    assert scores.at[("failure_probability", "brier_skill"), "value"] >= 0.10
    assert scores.at[("equity_to_assets", "watchlist_auc_gain"), "low"] > 0
    assert scores.at[("overdue_or_negative_equity", "share_caught"), "value"] == pytest.approx(78, abs=1)
