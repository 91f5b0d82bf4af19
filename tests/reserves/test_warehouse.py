import pandas as pd
import pytest

from tests.helpers import marts, new_home, put
from tests.reserves.samples import as_filed, regular

LATEST = 4 * 2023 + 3
RETURNS = """insurer,period,equity,net_claims_provision
Sound,2022,1000,700
Sound,2023,1000,700
Strengthens,2021,800,700
Strengthens,2022,1000,700
Strengthens,2023,500,600
Late,2021,1000,700
Late,2022,1000,700
"""
DECISIONS = """insurer,period,line,item,action,value,reason
Mistyped,2023,motor,incurred_2022,correct,700,A zero too many
"""


def changed(cells, column, value, accident_year, year=2023):
    is_cell = (cells["accident_year"] == accident_year) & (cells["quarter"] == 4 * year + 3)
    return cells.assign(**{column: cells[column].mask(is_cell, value)})


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("triangles"))
    (home.root.parent / "register.csv").write_text("insurer,continues_as,from\nOld name,New name,2023Q1\n")
    triangles = [
        regular("Sound"),
        regular("Late"),
        changed(regular("Strengthens"), "incurred", 910, 2021),
        changed(regular("Mistyped"), "incurred", 7000, 2022),
        changed(regular("Falls"), "paid", 500, 2020),
        regular("Gap").query("not (accident_year == 2022 and quarter == @LATEST)"),
        regular("Rolls").query("not (accident_year == 2018 and quarter == @LATEST)"),
        regular("Both"),
        regular("Both", line="total"),
        regular("Part"),
        regular("Part", line="total", scale=3),
        regular("Midyear"),
        regular("Midyear").assign(quarter=lambda cells: cells["quarter"] - 2, incurred=900),
        regular("Old name").query("quarter < @LATEST"),
        regular("New name").query("quarter == @LATEST"),
    ]
    put(home, RETURNS, register=home.root.parent / "register.csv")
    put(home, as_filed(*triangles), "triangles.csv")
    (home / "decisions.csv").write_text(DECISIONS)
    return marts(home)


def latest(tables):
    return tables("reserve_development").query("quarter == @LATEST").set_index("insurer")


def test_development_is_on_past_accident_years_and_the_tests_use_earlier_equity(tables):
    found = latest(tables).loc["Strengthens"]
    assert found[["booked", "one_year_development", "two_year_development"]].tolist() == pytest.approx([910, 210, 210])
    ratios = tables("latest_ratios").query("insurer == 'Strengthens'").set_index("ratio")
    iris = ratios.loc[[f"{each}_to_equity" for each in ("one_year_development", "two_year_development")]]
    assert iris["value"].tolist() == pytest.approx([21, 26.25])
    assert iris["fails_test"].all()
    assert [source.split("; ")[-1] for source in iris["source"]] == ["returns.csv!C5", "returns.csv!C4"]


@pytest.mark.parametrize("insurer", ["Sound", "Mistyped", "Rolls", "Both", "Midyear", "New name"])
def test_what_is_no_development(tables, insurer):
    assert latest(tables).loc[insurer, ["booked", "one_year_development"]].tolist() == pytest.approx([700, 0])


def test_the_whole_companys_triangle_stands_when_its_lines_fall_short(tables):
    assert latest(tables).loc["Part", "booked"] == pytest.approx(2100)


def test_a_missing_cell_leaves_the_totals_unknown_and_never_lower(tables):
    assert latest(tables).loc["Gap", ["booked", "one_year_development"]].isna().all()


def test_the_checks_query_just_the_faults(tables):
    rules = ["triangle_gap", "paid_falls", "reserves_differ", "analyst_decision", "unmatched_decision"]
    queries = tables("queries").fillna({"item": ""})
    queries = queries[queries["rule"].isin(rules)]
    assert queries[["insurer", "period", "rule", "item"]].to_numpy().tolist() == [
        ["Falls", "2023Q4", "paid_falls", "paid_2020"],
        ["Gap", "2023Q4", "triangle_gap", ""],
        ["Mistyped", "2023Q4", "analyst_decision", "incurred_2022"],
        ["Strengthens", "2023Q4", "reserves_differ", "net_claims_provision"],
    ]


def test_a_triangle_does_not_hide_a_missing_return(tables):
    last_returns = tables("filing_status").set_index("insurer")["last_return"]
    assert last_returns[["Late", "Sound", "Falls"]].tolist() == [LATEST - 4, LATEST, LATEST]


def test_a_later_diagonal_changes_nothing_before_it(home, tmp_path):
    cells = changed(regular("Acacia"), "incurred", 900, 2021)
    put(home, as_filed(cells), "triangles.csv")
    put(shorter := new_home(tmp_path / "shorter"), as_filed(cells.query("quarter < @LATEST")), "triangles.csv")
    with_later, without = marts(home, "2022Q4"), marts(shorter)
    for model in ("triangles", "reserve_development"):
        one, other = (each(model).filter(regex="^(?!.*source)") for each in (with_later, without))
        pd.testing.assert_frame_equal(one, other)
