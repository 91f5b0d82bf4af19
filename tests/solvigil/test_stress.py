import pandas as pd
import pytest

from solvigil import UserError
from solvigil.returns.scenarios import Shock, read_scenarios
from tests.helpers import marts, new_home, plan, put, ranked
from tests.markets import returns, sound

HEADER = "scenario,item,change\n"


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("stress"))
    landlord = returns("Landlord", [160] * 8)
    landlord = landlord.assign(property=2.5 * landlord["required_capital"], liquid_assets=0.05 * landlord["equity"])
    releasing = returns("Releasing", [300] * 8)
    releasing["net_claims_paid"] = 2.4 * releasing["net_claims_incurred"]
    # Three others with worse scores take the places that scores can win.
    losers = [returns(f"Loser {n}", [140] * 8, margin=-0.07) for n in range(3)]
    steady = sound(8).assign(net_claims_paid=lambda rows: rows["net_claims_incurred"])
    put(home, pd.concat([steady, landlord, releasing, *losers, returns("Short", [50] * 8)]), basis="period")
    (home / "scenarios.csv").write_text(
        HEADER + "O'Brien's flood; drop table x,property,-20\nO'Brien's flood; drop table x,total_liabilities,+5%\n"
    )
    return home


@pytest.fixture(scope="module")
def read(market):
    return marts(market)


def test_a_shipped_scenario_and_its_reverse(read):
    row = read("stress").set_index(["insurer", "scenario"]).loc["Landlord", "property_down_30"]
    required = returns("Landlord", [160] * 8)["required_capital"].iloc[-1]
    assert row["stressed_ratio"] == pytest.approx(160 - 0.3 * 250)
    assert row["shortfall"] == pytest.approx(0.15 * required)
    assert row["breaking_change"] == pytest.approx(-100 * 60 / 250)


def test_an_unreported_exposure_is_unknown(read):
    results = read("stress").query("scenario == 'property_down_30'").set_index("insurer")
    assert results.drop("Landlord")[["stressed_ratio", "shortfall"]].isna().all(axis=None)
    assert results.loc[["Sound 1", "Short"], "outcome"].tolist() == ["unknown", "already short"]
    summary = read("stress_summary").set_index("scenario").loc["property_down_30"]
    assert summary[["breaches", "new_breaches", "unknown"]].tolist() == [2, 1, 12]
    assert summary["premium_share"] == pytest.approx(100 * 2 / 14, rel=0.03)


def test_the_users_scenario_keeps_its_name(read):
    row = read("stress").set_index(["insurer", "scenario"]).loc["Landlord", "O'Brien's flood; drop table x"]
    last = returns("Landlord", [160] * 8).iloc[-1]
    assert row["stressed_ratio"] == pytest.approx(160 - 50 - 5 * last["total_liabilities"] / last["required_capital"])


def test_a_new_scenario_makes_results_stale(home):
    put(home, sound(1), basis="period")
    before = plan(home)
    keys = before.inputs["scenarios"], before.ratios_key
    (home / "scenarios.csv").write_text(HEADER + "run,cash,-50\n")
    assert plan(home).inputs["scenarios"] != keys[0] and plan(home).ratios_key != keys[1]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "Slump,property,-12.5\n",
        HEADER + "Slump, Property ,-12.5%\n\n",
        "\ufeffScenario;Item;Change\r\nSlump;property;-12,5 %\r\n",
        HEADER + "Slump,property,(12.5)\n",
    ],
)
def test_scenarios_as_people_save_them(tmp_path, text):
    (tmp_path / "scenarios.csv").write_text(text, encoding="utf-8")
    assert read_scenarios(tmp_path / "scenarios.csv") == [Shock("Slump", "property", -12.5)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,proprety,-30", "row 2: the item 'proprety' is not known. Did you mean 'property'"),
        ("a,net_claims_paid,30", "row 2: a change in net_claims_paid has no one effect"),
        ("a,property,-0.3", "row 2: change is '-0.3'. Write -30% or -0.3%"),
        ("a,property,-130", "row 2: change is '-130'"),
        ("a,property,a lot", "row 2: 'a lot' is not an amount"),
        ("a,property,", "row 2: change is empty"),
        (",property,-30", "row 2: scenario is empty"),
        ("a,property,-30\na,property,-20", "row 3: 'a' already changes property"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_row(tmp_path, rows, message):
    (tmp_path / "scenarios.csv").write_text(HEADER + rows)
    with pytest.raises(UserError, match=f"scenarios.csv, {message}"):
        read_scenarios(tmp_path / "scenarios.csv")


def test_life_business_is_summed_apart_and_gets_no_claims_shock(home):
    general, life = returns("Both", [110] * 8), returns("Both", [120] * 8)
    table = pd.concat([general.assign(sector="general"), life.assign(sector="life")])
    put(home, table.assign(property=table["required_capital"]), basis="period")
    summary = marts(home)("stress_summary").set_index(["scenario", "sector"])
    assert summary.loc["claims_up_15"].index.tolist() == ["general"]
    assert summary.loc["property_down_30", "premium_share"].round(6).to_dict() == {"general": 100, "life": 100}
    assert "claims" not in summary.at[("combined", "life"), "shocks"]


def test_a_rise_in_provisions_never_helps(home):
    shares = {"Ceding": (2, 0.5), "Overstated": (1, 3), "No provisions": (None, 3)}
    tables = [
        returns(name, [80] * 8).assign(
            technical_provisions=lambda rows, times=provisions: times and times * rows["required_capital"],
            reinsurers_share_of_provisions=lambda rows, times=share: times * rows["required_capital"],
        )
        for name, (provisions, share) in shares.items()
    ]
    put(home, pd.concat(tables), basis="period")
    found = marts(home)("stress").query("scenario == 'reserves_up_10'").set_index("insurer")
    assert found["stressed_ratio"].dropna().round(6).to_dict() == {"Ceding": 65, "Overstated": 80}
    required = returns("No provisions", [80] * 8)["required_capital"].iloc[-1]
    assert found.at["No provisions", "known_shortfall"] == pytest.approx(0.2 * required)


def test_weak_assets_list_an_insurer_and_paid_claims_are_told(market):
    listed = ranked(market).tables["watchlist"].set_index("insurer")
    assert listed.at["Landlord", "status"] == "watch"
    assert "Illiquid assets are 28" in listed.at["Landlord", "reasons"]
    told = listed[listed["reasons"].str.contains("Paid 240% of its incurred claims")]
    assert list(told.index) == ["Releasing"] and listed["reasons"].str.contains("flatter").sum() == 1
