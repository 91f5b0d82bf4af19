import numpy as np
import pandas as pd
import pytest

from solvigil import UserError
from solvigil.config import quarters, regimes
from tests.helpers import marts, new_home, plan, put, ranked
from tests.markets import returns, sound, watchlist

RATIOS = {
    "Short": [300] * 7 + [99.7],
    "Long short": [300] * 2 + [60] * 6,
    "Thin": [145] * 8,
    "Recovered": [300] * 5 + [90, 300, 300],
    "Released": [300] * 3 + [90] + [300] * 4,
    "Overdue": [300] * 6,
}


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("watchlist"))
    losers = [returns("Burning", [170] * 8, margin=-0.2), returns("Weak", [140] * 8, margin=-0.07)]
    put(home, pd.concat([sound(12), *losers, *(returns(*each) for each in RATIOS.items())]), basis="period")
    (home / "overrides.csv").write_text(
        "insurer,status,reason,owner,from,expires\nweak,clear,Parent's guarantee,Supervision,2023Q3,2024Q2\n"
        "Short,clear,Lapsed,Supervision,2022Q1,2023Q3\nOverdue,act,Not yet,Supervision,2024Q1,2024Q4\n"
    )
    return home


@pytest.fixture(scope="module")
def tables(market):
    before, now = ranked(market, "2023Q3"), ranked(market)
    return {
        name: table.set_index("insurer")
        for name, table in (now.tables | {"before": before.tables["watchlist"]}).items()
    }


def test_each_entry_names_the_rule_that_listed_it(tables):
    listed = tables["watchlist"].dropna(subset="rule")
    assert listed[["status", "rule", "quarters_listed"]].T.to_dict("list") == {
        "Long short": ["act", "under_minimum", 6],
        "Short": ["act", "under_minimum", 1],
        "Overdue": ["watch", "overdue", 2],
        "Burning": ["watch", "loss_exceeds_surplus", 8],
        "Weak": ["watch", "worst_scores", 8],
        "Recovered": ["watch", "recent_breach", 3],
    }
    assert set(tables["watchlist"]["status"].drop(listed.index)) == {"clear"}


def test_the_first_reason_is_that_rule_in_words_and_numbers(tables):
    reasons = tables["watchlist"]["reasons"]
    assert reasons["Short"].startswith("Solvency ratio 99.7%, under the minimum of 100%, in 2023Q4")
    assert "under 150% for six quarters" in reasons["Long short"]
    assert reasons["Recovered"].startswith("Kept on watch: in breach in 2023Q2")
    assert reasons["Overdue"].startswith("No return since 2023Q2: two returns overdue")
    assert reasons["Burning"].startswith("Lost ") and reasons["Weak"].startswith("Among the worst scores")


def test_a_reason_cites_the_cells_behind_it(market, tables):
    filed = pd.read_csv(market.root.parent / "returns.csv")

    def cited(insurer, words):
        (source,) = tables["reasons"].query("insurer == @insurer and reason.str.contains(@words, case=False)")["source"]
        cells = [cell.partition("!")[2] for cell in source.split("; ")]
        return {(*filed.iloc[int(cell[1:]) - 2, :2], filed.columns[ord(cell[0]) - ord("A")]) for cell in cells}

    capital = ("available_capital", "required_capital")
    assert cited("Recovered", "in breach") == {("Recovered", "2023Q2", item) for item in capital}
    profits = {("Weak", f"2023Q{quarter}", "net_profit") for quarter in (1, 2, 3, 4)}
    assert cited("Weak", "return on assets") == profits | {("Weak", "2023Q4", "total_assets")}


def test_the_previous_rank_is_that_of_the_earlier_quarters_own_run(tables):
    now = tables["watchlist"]
    assert now["previous_rank"].to_dict() == tables["before"]["rank"].to_dict()
    assert now["change"].dropna().to_dict() == {"Short": "entered", "Released": "left"}


def test_an_override_stands_beside_the_status_while_it_lasts(tables):
    assert tables["watchlist"]["override_status"].dropna().to_dict() == {"Weak": "clear"}
    assert tables["watchlist"].at["Weak", "status"] == "watch"


def test_the_score_and_impact_can_be_recomputed_by_hand(market, tables):
    weak, signals = tables["watchlist"].loc["Weak"], tables["signals"].loc["Weak"].set_index("signal")
    assert signals.loc["capital_cover", ["position", "size"]].tolist() == [1, 18]
    assert weak["capital_points"] == 100
    assert tables["watchlist"].at["Burning", "capital_points"] == pytest.approx(100 * np.log10(18 / 2.5))
    weights = pd.Series(plan(market).settings.watchlist.weights)[signals["pillar"].unique()]
    assert weak["score"] == pytest.approx((signals.groupby("pillar")["points"].mean() * weights).sum() / weights.sum())
    last = returns("Long short", RATIOS["Long short"]).iloc[-1]
    short = tables["watchlist"].loc["Long short"]
    assert short["shortfall"] == pytest.approx(0.4 * last["required_capital"]) and weak["shortfall"] == 0
    assert short["asset_headroom"] == pytest.approx(-100 * short["shortfall"] / last["total_assets"])
    assert short["market_share"] == pytest.approx(100 / 19, rel=0.03)


def test_only_a_binding_watch_level_lists_by_itself(market, tmp_path):
    (tmp_path / "law.toml").write_text("minimum = 100\nwatch = 150\n")
    assert watchlist(market, regime=str(tmp_path / "law.toml")).at["Thin", "rule"] == "under_watch_level"


@pytest.mark.parametrize(("counts", "status"), [(True, "act"), (False, "clear"), (None, "clear")])
def test_a_breach_probability_counts_only_on_a_good_record(market, tables, counts, status):
    origin = quarters.parse("2023Q4")
    forecast = {"insurer": "Thin", "origin": origin, "target": origin + 4, "low": 60, "high": 130}
    forecasts = pd.DataFrame([forecast | {"breach_probability": 0.7, "breach_probability_counts": counts}])
    thin = watchlist(market, forecasts=forecasts.dropna(axis=1)).loc["Thin"]
    assert (thin["status"], thin["breach_probability"]) == (status, 0.7)
    assert (thin["score"] > tables["watchlist"].at["Thin", "score"]) == bool(counts)


def test_insurers_in_breach_do_not_use_up_the_places_of_others(home):
    failed = [returns(f"Failed {n}", [-20] * 8, margin=-0.3) for n in range(4)]
    put(home, pd.concat([sound(16), returns("Weak", [140] * 8, margin=-0.07)]), basis="period")
    alone = watchlist(home).loc["Weak", ["rule", "score"]].tolist()
    put(home, pd.concat(failed), "failed.csv", basis="period")
    assert watchlist(home).loc["Weak", ["rule", "score"]].tolist() == alone and alone[0] == "worst_scores"


def test_a_test_that_most_fail_lists_nobody_and_negative_equity_fails_leverage(home):
    put(home, pd.concat([sound(6), returns("Insolvent", [250] * 7 + [-20])]), basis="period")
    (home / "settings.toml").write_text("[watchlist]\nfailed_tests = 1\n[tests]\nreturn_on_assets = [20, inf]\n")
    found = ranked(home)
    assert found.tables["watchlist"]["status"].value_counts().to_dict() == {"clear": 6, "act": 1}
    assert found.remarks[0].startswith("7 of 7 insurers fail the test of return")
    insolvent = marts(home)("latest_ratios").query("insurer == 'Insolvent'").set_index("ratio")
    assert insolvent.at["gross_premium_to_equity", "fails_test"]
    assert insolvent.loc[["gross_premium_to_equity", "return_on_equity"], "value"].isna().all()


def test_absolute_tests_come_from_the_regime_and_then_the_settings(home):
    put(home, sound(1), basis="period")
    assert "investment_yield" in plan(home, regime="us-rbc").regime.tests
    assert plan(home, regime="kenya").regime.tests == plan(home).regime.tests
    assert "investment_yield" not in plan(home).regime.tests
    (home / "settings.toml").write_text("[tests]\ninvestment_yield = [15, 6]\n")
    assert plan(home, regime="us-rbc").regime.tests["investment_yield"] == [6, 15]
    (home / "settings.toml").write_text("[tests]\ninvestment_yeild = [6, 15]\n")
    with pytest.raises(UserError, match="Did you mean 'investment_yield'"):
        plan(home)


def test_a_merger_is_suggested_and_then_explains_the_overdue_return(home):
    joined = returns("Harbour Orchard", [None] * 7 + [250])
    put(home, pd.concat([sound(6), returns("Orchard Mutual", [250] * 6), joined]), basis="period")
    (query,) = marts(home)("queries").query("rule == 'possible_successor'").itertuples()
    assert query.insurer == "Orchard Mutual" and '"Harbour Orchard" began' in query.message
    assert (query.suggested_insurer, query.period) == ("Harbour Orchard", "2023Q4")
    (home / "register.csv").write_text("insurer,continues_as,from\nOrchard Mutual,Harbour Orchard,2023Q4\n")
    before, now = (each.tables["watchlist"].set_index("insurer") for each in (ranked(home, "2023Q3"), ranked(home)))
    assert before.at["Orchard Mutual", "rule"] == "overdue"
    assert now.at["Harbour Orchard", "status"] == "clear"


@pytest.mark.parametrize("name", ["generic", "iran", "kenya", "solvency-ii", "us-rbc", "india", "brazil"])
def test_a_boundary_belongs_to_the_better_stage(name):
    regime = regimes.read(name)
    floors = pd.Series([float(rung.floor) for rung in regime.ladder[:-1]]).to_numpy()
    assert regime.stage(floors).tolist() == list(range(1, len(regime.ladder)))
    assert regime.stage(floors - 0.01).tolist() == list(range(2, len(regime.ladder) + 1))
    assert regime.source
