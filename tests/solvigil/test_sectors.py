"""Each business is judged within its sector, and a composite's businesses answer for each other."""

import numpy as np
import pandas as pd
import pytest

from solvigil import UserError
from solvigil.config import regimes
from solvigil.returns.sectors import split_frame
from tests.helpers import marts, new_home, publish, published, put, ranked, standing_figures
from tests.markets import PERIODS, returns, sound

LIFE = "insurer,period,sector,opening_life_fund,net_written_premium,investment_income,other_fund_movements,benefits,"
LIFE += "net_commission,operating_expenses,life_fund,technical_provisions,booked_investment_income,total_assets,"
LIFE += "surrenders,equity,net_profit\n"


def life_insurers():
    own = [returns(f"Life {n}", [120 + 10 * n] * 8, margin=0.01 * n - 0.05) for n in range(11)]
    return pd.concat([*own, returns("Both", [250] * 7 + [-30])]).assign(sector="Long term")


def watchlist(home, **choices):
    return split_frame(ranked(home, **choices).tables["watchlist"]).set_index(["sector", "insurer"])


def businesses(home):
    return set(split_frame(standing_figures(home))[["insurer", "sector"]].itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("mixed"))
    put(home, pd.concat([sound(11), returns("Both", [300] * 8)]), "general.csv", basis="period")
    put(home, life_insurers(), "life.csv", basis="period")
    micro = [returns("Thin", [150] * 8), returns("Stout", [400] * 8)]
    put(home, pd.concat(micro).assign(sector="micro"), "micro.csv", basis="period")
    return home, watchlist(home), marts(home)


def test_a_sector_scores_and_ranks_as_it_would_alone(mixed, home):
    put(home, life_insurers(), basis="period")
    columns = ["rank", "status", "score", "market_share", "tests_failed"]
    pd.testing.assert_frame_equal(mixed[1].loc["life", columns], watchlist(home).loc["life", columns])


def test_a_breach_in_one_business_is_a_reason_on_the_other(mixed):
    _, table, _ = mixed
    assert table.loc[("life", "Both"), "status"] == "act"
    general = table.loc["general", "Both"]
    assert (general["status"], general["rule"]) == ("watch", "other_business_in_breach")
    assert general["reasons"].startswith("Its life business has no positive equity, in 2023Q4")


def test_a_small_sector_scores_by_level_and_not_by_position(mixed):
    # Half way from the sound level of 200 to the alarming one of 100.
    assert mixed[1].loc["micro", "capital_points"].to_dict() == pytest.approx({"Thin": 50, "Stout": 0})


def test_life_business_has_its_own_ratios_and_totals(mixed):
    tables = mixed[2]
    ratios = split_frame(tables("ratios")).groupby("sector")["ratio"].agg(set)
    assert {"benefit_ratio", "net_cash_flow_ratio", "capital_to_liabilities"} <= ratios["life"] - ratios["general"]
    assert {"combined_ratio", "loss_ratio"} <= ratios["general"] - ratios["life"]
    market = tables("market").drop_duplicates("sector", keep="last").set_index("sector")
    assert market["filers"].to_dict() == {"general": 12, "life": 12, "micro": 2}
    assert np.isnan(market.loc["life", "combined_ratio"])
    assert market.loc["micro", "top_five_share"] == pytest.approx(100)


@pytest.mark.slow
def test_a_run_groups_each_sector_apart_and_publishes_plain_names(mixed):
    result, tables = publish(mixed[0]), published(mixed[0])
    groups = tables["groups"].dropna(subset="group")
    for sector, members in groups.groupby("sector"):
        assert members["group"].min() == 1
        assert set("; ".join(members["nearest_peers"]).split("; ")) <= set(mixed[1].loc[sector].index)
    assert set(groups["sector"]) == {"general", "life"}
    assert any(remark.startswith("Peer groups were skipped for micro") for remark in result["remarks"])
    for name, table in tables.items():
        assert "sector" in table or "insurer" not in table, name
        assert "\u00a0" not in table.to_csv(), name
    assert "Both\u00a0" not in result.report.read_text()


def test_the_papers_see_general_business_only(mixed):
    seen = split_frame(marts(mixed[0], method="published")("ratios"))
    assert set(seen["sector"]) == {"general"}


def test_a_sector_that_files_later_is_awaited(home):
    put(home, pd.concat([sound(13).assign(sector=""), life_insurers().query("period < '2023Q4'")]), basis="period")
    life = watchlist(home).loc["life"]
    assert life["is_awaited"].all() and "overdue" not in set(life["rule"])


def test_the_register_gives_a_sector_where_the_file_does_not(home):
    put(
        home,
        "insurer,period,sector,equity\nA,2023Q4,,1\nB,2023Q4,,2\nB,2023Q4,Life,3\nC,2023Q4,Non-life,4\n"
        "D (life),2023Q4,,5\nD,2023Q4,life,6\n",
    )
    (home / "register.csv").write_text("insurer,sector\na,Health\nB,general\nB,life\nC,health\n")
    expected = {("a", "health"), ("B", "general"), ("B", "life"), ("C", "general"), ("D (life)", "general")}
    assert businesses(home) == expected | {("D", "life")}


def test_a_long_table_keeps_a_composites_businesses_apart(home):
    rows = [("life", "cash", 1), ("general", "equity", 2), ("life", "equity", 3), ("general", "cash", 4)]
    put(home, pd.DataFrame(rows, columns=["sector", "item", "value"]).assign(insurer="A", period="2023Q4"))
    assert sorted(split_frame(standing_figures(home))[["sector", "item", "value"]].itertuples(False)) == sorted(rows)


def test_a_file_that_moves_figures_to_another_sector_must_replace_their_load(home):
    put(home, "insurer,period,equity,cash\nA,2023Q4,5,2\nB,2023Q4,7,3\n")
    moved = "insurer,period,sector,equity,cash\nA,2023Q4,health,5,2\nB,2023Q4,general,7,3\n"
    with pytest.raises(UserError, match="--replace 1"):
        put(home, moved)
    put(home, moved, replace=1)
    assert businesses(home) == {("A", "health"), ("B", "general")}


def test_an_exit_a_rename_and_a_decision_reach_only_the_business_meant(home):
    general = [returns(name, [250] * 4) for name in ("Both", "Old")] + [returns("New", [250] * 4, PERIODS[4:])]
    life = [returns("Both", [300] * 8), returns("Old", [300] * 4), returns("New", [300] * 4, PERIODS[4:])]
    put(home, pd.concat([pd.concat(general), pd.concat(life).assign(sector="life")]), basis="period")
    (home / "register.csv").write_text(
        "insurer,sector,exited,continues_as,from\nBoth,general,2023Q1,,\nBoth,life,,,\nOld,,,New,2023Q1\n"
    )
    (home / "decisions.csv").write_text(
        "insurer,sector,period,item,action,value,reason\nNew,life,2023Q4,available_capital,correct,1000,Audit\n"
    )
    assert watchlist(home)["status"].to_dict() == {
        ("life", "New"): "act",
        ("general", "New"): "watch",
        ("life", "Both"): "clear",
        ("general", "Both"): "exited",
    }


def test_life_statements_that_contradict_each_other_are_queried(home):
    second = {
        "Sound": "1100,200,50,-10,100,10,30,1200,1150,55,1500,20,320,20",
        "Unrolled": "1100,200,50,-10,100,10,30,1300,1150,55,1500,20,320,20",
        "Restated": "1000,200,50,-10,100,10,30,1100,1150,55,1500,20,320,20",
        "Gulf": "1100,200,50,-10,100,10,30,1200,400,55,1500,20,320,20",
        "Two incomes": "1100,200,50,-10,100,10,30,1200,1150,0,1500,20,320,20",
        "Surrenders": "1100,200,50,-10,100,10,30,1200,1150,55,1500,120,320,20",
        "Paper profit": "1100,200,50,-10,100,10,30,1200,1150,55,1500,20,320,200",
    }
    first = "1000,190,45,-5,95,10,25,1100,1050,45,1400,15,300,15"
    put(home, LIFE + "".join(f"{name},2022,life,{first}\n{name},2023,life,{row}\n" for name, row in second.items()))
    found = split_frame(marts(home)("queries")).set_index("insurer")
    assert (found["rule"] + " " + found["item"]).sort_index().to_dict() == {
        "Gulf": "statements_disagree life_fund",
        "Paper profit": "statements_disagree net_profit",
        "Restated": "statements_disagree opening_life_fund",
        "Surrenders": "statements_disagree surrenders",
        "Two incomes": "statements_disagree investment_income",
        "Unrolled": "does_not_add_up life_fund",
    }


def test_a_regimes_requirement_goes_by_sector_and_kind(home):
    rows = "A,general,1200\nB,life,1200\nC,life,1200\nD,health,1200\n"
    table = pd.DataFrame([row.split(",") for row in rows.split()], columns=["insurer", "sector", "equity"])
    put(home, table.assign(period="2023", total_liabilities=16_000, net_earned_premium=1000))
    (home / "register.csv").write_text("insurer,kind\nC,reinsurer\n")
    (home / "own.toml").write_text(
        'minimum = 100\n[proxy]\nlabel = "Usual"\nfloor = 600\npremium_share = 0.2\ncases = [\n'
        '{label = "Life re", sector = "life", kind = "reinsurer", floor = 1000},\n'
        '{label = "Life", sector = "life", floor = 400, liability_share = 0.05}]\n'
    )
    capital = split_frame(marts(home, regime=str(home / "own.toml"))("capital")).set_index("insurer")
    assert capital["required_capital"].to_dict() == {"A": 600, "B": 800, "C": 1000, "D": 600}


@pytest.mark.parametrize(
    ("regime", "ratios", "stages"),
    [("solvency-ii", [100, 45, 44, 25, 24], [2, 3, 4, 4, 5]), ("brazil", [100, 50, 49, 30, 29], [2, 3, 4, 4, 5])],
)
def test_the_lower_rungs(regime, ratios, stages):
    assert regimes.read(regime).stage(np.array(ratios)).tolist() == stages
