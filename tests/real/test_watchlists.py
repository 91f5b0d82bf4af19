"""The list is short, and it holds the insurers that really failed."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from solvigil.config import quarters
from solvigil.returns.decisions import read_events
from solvigil.watchlist.ranking import LISTED
from tests.helpers import marts, ranked
from tests.markets import watchlist


def test_the_dental_plans_that_were_forced_out(real, loaded):
    folder, periods = real / "brazil-dental", [f"{year}Q4" for year in range(2014, 2019)]
    home = loaded("brazil-dental/returns.csv", basis="ytd", register=folder / "register.csv")
    lists = {quarters.parse(period): ranked(home, period).tables["watchlist"] for period in periods}
    rows = pd.concat(lists, names=["quarter"]).reset_index("quarter").query("status != 'exited'")
    rows = rows[~rows["reasons"].str.contains("no return with figures")]
    forced_out = {event.insurer: event.quarter for event in read_events(folder / "events.csv")}
    failed = (rows["insurer"].map(forced_out) - rows["quarter"]).between(1, 8)
    listed = rows["status"].isin(LISTED)
    assert (len(rows), failed.sum()) == (1622, 73)
    auc = roc_auc_score(failed, -rows.groupby("quarter")["rank"].rank(pct=True))
    print(f"AUC {auc:.3f}, listing {listed.mean():.1%} and catching {listed[failed].mean():.1%}")
    assert auc >= 0.88
    assert listed.mean() <= 0.2 and listed[failed].mean() >= 0.84


@pytest.mark.parametrize(
    ("files", "period", "regime", "most"),
    [
        ("netherlands/returns.csv", "2018Q4", "solvency-ii", 1 / 5),
        ("brazil/returns.csv", None, "", 1 / 5),
        ("kenya-ira/*.xlsx", None, "", 1 / 3),
    ],
)
def test_the_list_is_short_among_those_that_filed(loaded, files, period, regime, most):
    table = watchlist(loaded(files), period, regime=regime)
    filed = table[~table["reasons"].str.contains("overdue|no return with figures")]
    listed = filed.loc[~filed.index.str.endswith(("(life)", "(micro)")), "status"].isin(LISTED)
    print(f"General: {listed.sum()} of {len(listed)} listed. All: {filed['status'].isin(LISTED).sum()} of {len(filed)}")
    assert 0 < listed.mean() <= most


def test_kenyas_fourth_quarter_alone_lists_a_heavy_loss(loaded):
    geminia = watchlist(loaded("kenya-ira/Quarter-4*.xlsx")).loc["GEMINIA INSURANCE COMPANY"]
    assert (geminia["status"], geminia["rule"]) == ("watch", "loss_exceeds_surplus")


def test_a_real_merger_is_suggested(loaded):
    suggested = marts(loaded("kenya-ira/*.xlsx"))("queries").query("rule == 'possible_successor'")
    assert set(suggested["insurer"]) == {"SANLAM INSURANCE COMPANY", "JUBILEE ALLIANZ GENERAL INSURANCE"}
    assert suggested["message"].str.contains("SANLAM ALLIANZ").all()
