import pytest

from solvigil.simulation import simulate
from tests.helpers import marts, put, put_market

HISTORY = "insurer,period,gross_written_premium,net_claims_incurred\n" + "".join(
    f"A,{year}Q{quarter},{100 * quarter + year - 2020},{60 * quarter}\n"
    for year in (2021, 2022)
    for quarter in (1, 2, 3, 4)
)


@pytest.mark.parametrize("seed", [100, 101])
def test_a_clean_market_raises_no_errors(home, seed):
    put_market(home, simulate(80, 24, seed, errors=0))
    assert marts(home)("queries").query("severity == 'error'").empty


@pytest.mark.parametrize("seed", [100, 101])
def test_planted_errors_are_found_by_the_right_rule(home, seed):
    market = simulate(80, 24, seed, errors=0.06)
    put_market(home, market)
    found = market.errors.merge(marts(home)("queries")[["insurer", "period", "rule"]].drop_duplicates())
    assert len(market.errors) > 90 and len(found) >= 0.95 * len(market.errors)


def loss_ratios(read):
    return read("ratios").query("ratio == 'loss_ratio'").set_index("period")["raw_value"]


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        ("", None),
        ("accept,,It is so", 100 * 240_000 / 402),
        ("correct,240,By telephone", 100 * 240 / 402),
        ("exclude,,Unsure", None),
    ],
)
def test_a_decision_governs_a_quarantined_figure(home, decision, expected):
    put(home, HISTORY.replace("402,240", "402,240000"), basis="ytd")
    row = f"a,2022Q4,,net_claims_incurred,{decision}\n" * bool(decision)
    (home / "decisions.csv").write_text(f"insurer,period,line,item,action,value,reason\n{row}")
    read = marts(home)
    assert loss_ratios(read).get("2022Q4") == (expected and pytest.approx(expected))
    shown = read("queries").iloc[0]
    assert shown["filed_value"] == 240_000
    assert shown["decision"] == decision.split(",")[0] if decision else shown["quarantined"]


def test_a_decision_that_matches_nothing_is_queried(home):
    put(home, HISTORY, basis="ytd")
    (home / "decisions.csv").write_text("insurer,period,action,reason\nZ,2022Q4,exclude,Typo\n")
    assert marts(home)("queries")[["rule", "source"]].to_numpy().tolist() == [
        ["unmatched_decision", "decisions.csv, row 2"]
    ]


def test_a_copy_shows_only_once_its_original_arrives(home):
    put(home, HISTORY.replace("A,2021Q2,201,120", "A,2021Q2,402,240"), basis="ytd")
    assert "copied_period" not in set(marts(home, "2022Q3")("queries")["rule"])
    read = marts(home, "2022Q4")
    assert read("queries").query("rule == 'copied_period'")["period"].tolist() == ["2021Q2"]
    assert "2021Q2" not in loss_ratios(read)


def test_equal_items_within_a_return_do_not_make_copies(home):
    put(home, "insurer,period,equity,available_capital,required_capital\nA,2021,45,45,15\nA,2022,58,58,15\n")
    assert marts(home)("queries").empty


def test_equity_that_vanishes_is_a_failure_and_not_a_wrong_unit(home):
    rows = "".join(f"A,{2015 + n},{equity},{1000 + n}\n" for n, equity in enumerate([5000, 5100, 5200, 5300, 4]))
    put(home, "insurer,period,available_capital,required_capital\n" + rows.replace(",100", ",400"))
    assert marts(home)("capital")["solvency_ratio"].iloc[-1] < 1


def test_a_similar_name_is_queried_and_never_merged(home):
    put(
        home,
        "insurer,period,equity\nCOPORATE INSURANCE,2021,1\nCorporate Insurance Ltd,2022,2\n"
        "01007,2021,3\n01008,2022,4\n",
    )
    read = marts(home)
    (message,) = read("queries").query("rule == 'similar_name'")["message"]
    assert "COPORATE INSURANCE" in message
    assert len(read("filing_status")) == 4


def test_a_spike_in_a_first_quarter_is_found(home):
    results = {"2022Q4": -30, "2023Q1": -1200, "2023Q2": -240, "2023Q3": -260}
    rows = "".join(f"A,{period},{1000 * int(period[-1])},{result}\n" for period, result in results.items())
    put(home, "insurer,period,gross_written_premium,underwriting_profit\n" + rows, basis="ytd")
    assert marts(home)("queries")[["rule", "period"]].to_numpy().tolist() == [["spike_reverts", "2023Q1"]]
