import json

import pandas as pd
import pytest

from solvigil import UserError
from solvigil.config import settings
from solvigil.publication import results
from tests.helpers import marts, new_home, plan, publish, put, ranked
from tests.markets import returns, sound

OWN = """
[ratios.cash_to_assets]
formula = "cash / total_assets"
passes = [2, inf]

[ratios.again]
formula = "loss_ratio + expense_ratio"

[ratios.growth]
formula = "equity / last_year(equity) - 1"

[ratios.nested]
formula = '''
  -max(cash_to_assets, 0.03) * 2
  + abs(-net_profit) / min(equity, total_assets)'''

[ratios.cash_to_equity]
formula = "cash / equity"
passes = [0, 100]

[ratios.loss_ratio]
passes = [0, 70]
"""


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("own"))
    others = [returns("Dry", [300] * 8), returns("Costly", [900] * 8, margin=0.02), returns("Gone", [300] * 7 + [-20])]
    table = pd.concat([sound(4), *others, returns("Blank", [300] * 8)])
    table["cash"] = table["total_assets"] * table["insurer"].map({"Dry": 0.015, "Blank": -1}).fillna(0.05)
    put(home, table.assign(cash=table["cash"].where(table["cash"] > 0)), basis="period")
    with (home / "settings.toml").open("a") as file:
        file.write(OWN)
    return home


@pytest.fixture(scope="module")
def ratios(market):
    return marts(market)("ratios").pivot(index=["insurer", "period"], columns="ratio", values="raw_value")


def test_a_formula_gives_what_the_shipped_ratio_does(ratios):
    pd.testing.assert_series_equal(ratios["again"], ratios["combined_ratio"], check_names=False)
    pd.testing.assert_series_equal(ratios["growth"], ratios["change_in_equity"], check_names=False)
    assert ratios["growth"].count() == 8 * 4


def test_formulas_nest_and_a_missing_figure_is_no_zero(ratios):
    dry = ratios.loc["Dry", "2023Q4"]
    assert dry["cash_to_assets"] == pytest.approx(1.5)
    assert dry["nested"] == pytest.approx(-6 + dry["return_on_equity"])
    assert ratios.loc["Blank"][["cash_to_assets", "nested"]].isna().all(axis=None)


def test_a_failure_is_counted_and_told_with_its_cells(market):
    tables = ranked(market).tables
    listed, reasons = tables["watchlist"].set_index("insurer"), tables["reasons"].set_index("insurer")
    assert listed.at["Dry", "tests_failed"] == listed.at["Sound 0", "tests_failed"] + 1
    told = reasons[reasons["reason"].str.contains("set here")]
    assert told.at["Dry", "reason"] == "Fails a test set here: cash to assets 1.5%, under 2%, in 2023Q4"
    assert told.at["Dry", "source"].count("returns.csv") == 2
    assert "loss ratio 75.6%, over 70%" in told.at["Costly", "reason"]
    assert "cash to equity with no equity" in told.at["Gone", "reason"]
    assert set(told.index) == {"Dry", "Costly", "Gone"}


@pytest.mark.slow
def test_a_ratio_and_a_scenario_reach_the_pack_and_a_change_makes_it_stale(market):
    (market / "scenarios.csv").write_text("scenario,item,change\n<b>Bank run</b>,cash,-80\n")
    result = publish(market)
    pack = (market / "latest" / "report.html").read_text(encoding="utf-8")
    assert "Cash to assets" in pack and "cash / total_assets (from the settings)" in pack
    assert "&lt;b&gt;Bank run" in pack and "<b>Bank run" not in pack
    sheets = pd.read_excel(market / "latest" / "report.xlsx", None, header=2, engine="calamine")
    assert "Cash to assets" in sheets["Latest ratios"] and "<b>Bank run</b>" in set(sheets["Stress"]["Scenario"])
    stress = pd.read_parquet(result.table("stress"))
    assert {"insurer", "scenario", "solvency_ratio", "stressed_ratio", "shortfall"} <= set(stress)

    path = market / "settings.toml"
    written = path.read_text()
    path.write_text(written.replace("loss_ratio + expense_ratio", "loss_ratio"))
    staleness = results.find(plan(market)).staleness(plan(market).market)
    path.write_text(written)
    assert staleness == "the settings changed"


def refusal(home, text):
    (home.create() / "settings.toml").write_text(text, encoding="utf-8")
    with pytest.raises(UserError) as refused:
        settings.read(home)
    return str(refused.value)


@pytest.mark.parametrize(
    ("formula", "column", "cause"),
    [
        ("cash / total_asets", 8, "'total_asets' is not known. Did you mean 'total_assets'?"),
        ("cash / (equity", 8, "cannot be read"),
        ("cash /", 7, "cannot be read"),
        ("cash; select 1", 5, "cannot be read"),
        ("cash # / equity", 6, "'#' is not allowed"),
        ("cash ÷ equity", 6, "'÷' is not allowed"),
        ("cash / equity ** 2", 8, "'equity ** 2' is not allowed"),
        ("print(cash)", 1, "'print(cash)' is not allowed"),
        ("1 + cash.real", 5, "'cash.real' is not allowed"),
        ("cash / 'equity'", 8, "is not allowed"),
        ("cash * True", 8, "'True' is not allowed"),
        ("cash * 1e999", 8, "'1e999' is not allowed"),
        ("max(cash)", 1, "max(x, y)"),
        ("last_year(last_year(cash))", 11, "one year only"),
        ("cash + mine", 8, "circle: mine, mine"),
        ("1 / 2", 1, "names no item"),
        ("-" * 500 + "cash", 400, "over 400 characters"),
    ],
)
def test_a_bad_formula_is_refused_with_its_place(home, formula, column, cause):
    message = refusal(home, f"[ratios.mine]\nformula = {json.dumps(formula)}")
    assert message.startswith(f"{home / 'settings.toml'}, [ratios.mine], character {column} of") and cause in message


def test_formulas_that_double_each_other_are_refused_at_once(home):
    tables = [f'[ratios.r{n}]\nformula = "r{n + 1} + r{n + 1}"' for n in range(60)]
    assert "over 400 steps" in refusal(home, "\n".join([*tables, '[ratios.r60]\nformula = "cash"']))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('[ratios.loss_ratio]\nformula = "cash"', "Solvigil has a ratio of this name"),
        ('[ratios.cash]\nformula = "cash"', "taken by an item"),
        ('[ratios."My ratio"]\nformula = "cash"', "small letters"),
        ("[ratios.mine]\npasses = [0, 1]", "formula is missing"),
        ('[ratios.mine]\nformula = "cash"\npasses = [1]', "two different numbers"),
        ('[ratios.mine]\nformla = "cash"', "Did you mean 'formula'"),
    ],
)
def test_a_bad_table_is_refused(home, table, cause):
    assert cause in refusal(home, table)
