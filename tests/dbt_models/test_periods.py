import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solvigil.simulation import simulate
from tests.helpers import marts, new_home, put

PERIODS = [f"{year}Q{quarter}" for year in (2021, 2022, 2023) for quarter in (1, 2, 3, 4)]


def premiums(**insurers):
    rows = [
        (name, period, value)
        for name, values in insurers.items()
        for period, value in zip(PERIODS, values, strict=False)
    ]
    return pd.DataFrame(rows, columns=["insurer", "period", "gross_written_premium"]).dropna()


def flows(home, quarter=None):
    return marts(home, quarter)("flows").set_index(["insurer", "quarter"])


@settings(max_examples=8)
@given(st.lists(st.integers(50, 500), min_size=12, max_size=12), st.sampled_from(["ytd", "period", "mixed"]))
def test_single_quarters_add_back_to_the_year(tmp_path_factory, singles, basis):
    home, years = new_home(tmp_path_factory.mktemp("years")), np.reshape(singles, (3, 4))
    filed = {"ytd": premiums(A=years.cumsum(axis=1).ravel()), "period": premiums(A=singles)}
    if basis == "mixed":
        put(home, filed["ytd"][:6], "early.csv", basis="ytd")
        put(home, filed["period"][6:], "late.csv", basis="period")
    else:
        put(home, filed[basis], basis=basis)
    table = flows(home)
    assert table["single_quarter"].tolist() == singles
    assert table["year_to_date"].tolist() == years.cumsum(axis=1).ravel().tolist()
    assert table["twelve_months"].dropna().tolist() == pd.Series(singles).rolling(4).sum().dropna().tolist()


@settings(max_examples=4)
@given(st.integers(0, 1000), st.permutations(range(3)))
def test_neither_row_order_nor_load_order_changes_a_result(tmp_path_factory, seed, order):
    returns = simulate(12, 12, seed, errors=0.05).returns
    one, other = (new_home(tmp_path_factory.mktemp("order")) for _ in range(2))
    put(one, returns, basis="ytd")
    for part in order:
        put(
            other,
            returns[returns["period"].str.startswith(str(2023 + part))].sample(frac=1, random_state=seed),
            f"{part}.csv",
            basis="ytd",
        )
    first, second = marts(one), marts(other)
    for table in ("ratios", "queries", "flows", "market", "filing_status", "capital"):
        tables = [read(table).drop(columns="source", errors="ignore") for read in (first, second)]
        pd.testing.assert_frame_equal(*tables, check_exact=True)


def join(home, tmp_path, table, entry):
    (tmp_path / "register.csv").write_text(f"insurer,continues_as,from,ytd_includes_predecessor\n{entry}\n")
    put(home, table, basis="ytd", register=tmp_path / "register.csv")


def test_a_rename_is_one_history_once_it_has_happened(home, tmp_path):
    join(home, tmp_path, premiums(Old=[10, 20, 30, 40, 12, 24], New=[None] * 6 + [36, 48]), "Old,New,2022Q3,")
    assert flows(home).loc["New", "twelve_months"].dropna().tolist() == [40, 42, 44, 46, 48]
    assert marts(home)("queries").empty
    assert flows(home, "2022Q2").index.unique("insurer").tolist() == ["Old"]


@pytest.mark.parametrize(
    ("after", "stated"), [([450, 600], ""), ([350, 500], ""), ([350, 500], "no"), ([450, 600], "yes")]
)
def test_a_mid_year_merger_keeps_the_joint_pace(home, tmp_path, after, stated):
    table = premiums(Small=[50, 100, 150, 200, 50, 100], Large=[100, 200, 300, 400, 100, 200, *after, 150, 300])
    join(home, tmp_path, table, f"Small,Large,2022Q3,{stated}")
    merged = flows(home).loc["Large"]
    assert merged["single_quarter"].tolist() == [150] * 10
    assert merged["twelve_months"].dropna().tolist() == [600] * 7


def test_before_a_merger_a_missing_half_leaves_the_sum_unknown(home, tmp_path):
    join(home, tmp_path, premiums(Small=[50, None, 150, 200], Large=[100, 200, 300, 400, 150]), "Small,Large,2022Q1,")
    assert flows(home).loc["Large", "year_to_date"].tolist() == [150, 450, 600, 150]


def test_a_financial_year_may_end_in_june(home, tmp_path):
    (tmp_path / "register.csv").write_text("insurer,year_end\nA,6\n")
    put(home, premiums(A=[30, 40, 10, 20, 30, 40]), basis="ytd", register=tmp_path / "register.csv")
    assert flows(home)["single_quarter"].dropna().tolist() == [10] * 5


def test_a_yearly_filer_is_not_late_until_its_year_end(home):
    rows = "A,2021-12-31,1\nA,2022-12-31,2\nB,2021-12-31,1\nC,2021-12-31,1\nC,2022-12-31,3\n"
    rows += "April,2021-04-30,3\nApril,2022-04-30,4\n"
    put(home, "insurer,period,gross_written_premium\n" + rows)
    read = marts(home)
    assert read("filing_status").set_index("insurer")["returns_overdue"].to_dict() == {
        "A": 0,
        "April": 0,
        "B": 1,
        "C": 0,
    }
    assert read("market")["gross_premium"].iloc[-1] == 2 + 3 + 4


def test_one_ranking_never_mixes_premium_bases(home):
    put(
        home,
        "insurer,period,gross_written_premium,net_earned_premium,net_claims_incurred\n"
        "A,2022,200,100,50\nB,2022,300,100,70\nC,2022,200,,50\n",
    )
    ratios = marts(home)("ratios").query("ratio == 'loss_ratio'")
    assert ratios.set_index("insurer")["value"].to_dict() == {"A": 50, "B": 70}


def test_caps_are_two_sided_and_the_company_is_the_sum_of_its_lines(home):
    put(
        home, "insurer,period,line,gross_written_premium,net_claims_incurred\nA,2022,Fire,10,-90\nA,2022,Motor,90,140\n"
    )
    fire, total = (marts(home, line=line)("ratios").query("ratio == 'loss_ratio'").iloc[0] for line in ("fire", ""))
    assert (fire["value"], fire["raw_value"]) == (-100, -900)
    assert (total["line"], total["value"]) == ("total", 50)


def test_net_claims_never_go_over_gross_premium_where_a_net_one_is_filed(home):
    header = "insurer,period,gross_written_premium,net_written_premium,ceded_premium,"
    header += "net_claims_incurred,operating_expenses\n"
    gross_only = "".join(f"Gross {n},2023,{500 + n},,,300,100\n" for n in range(3))
    put(home, header + "Cedes,2023,900,300,,270,90\nDerived,2023,800,,600,150,60\n" + gross_only, basis="year")
    read = marts(home)
    combined = read("ratios").query("ratio == 'combined_ratio'").set_index("insurer")
    assert combined["value"][["Cedes", "Derived", "Gross 0"]].tolist() == [120, 105, 80]
    assert combined["premium_base"][["Cedes", "Gross 0"]].tolist() == ["net_written_premium", "gross_written_premium"]
    (source,) = read("latest_ratios").query("ratio == 'loss_ratio' and insurer == 'Derived'")["source"]
    assert source == "returns.csv!F3; returns.csv!C3; returns.csv!E3"


def test_the_markets_twelve_months_hold_nothing_annualised(home):
    put(home, premiums(A=[70, 80, 90, 100, 75], B=[35, 40, 45, 50, 40], New=[None] * 4 + [10]), basis="ytd")
    totals = marts(home)("market")["twelve_month_premium"]
    assert totals[:3].isna().all() and totals[3:].tolist() == [150, 105 + 55 + 10]


def test_the_proxy_says_which_premium_it_took(home):
    rows = "Old,2022Q4,4e9,9e8\nOld,2023Q1,2e9,9e8\nNew,2023Q1,1e9,9e8\n"
    put(home, "insurer,period,net_earned_premium,equity\n" + rows, basis="ytd")
    capital = marts(home, regime="kenya")("capital")
    assert capital["proxy_premium"].tolist() == [
        "the year to date, annualised",
        "the last twelve months",
        "the prior year",
    ]
    assert capital["required_capital"].tolist() == [8e8] * 3


def test_investment_yield_is_over_invested_assets(home):
    put(home, "insurer,period,investment_income,liquid_assets,invested_assets\nA,2022,5,20,80\nA,2023,9,30,120\n")
    assert marts(home)("ratios").query("ratio == 'investment_yield'")["value"].tolist() == [6.25, 9]
