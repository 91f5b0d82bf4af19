"""Bad news stands, and each insurer is late only by its own calendar."""

import numpy as np
import pandas as pd
import pytest

from ml.peers import window as windows
from solvigil.returns.decisions import STATUSES
from solvigil.simulation import simulate
from tests.evidence import CELL_LESS
from tests.helpers import history, marts, new_home, own_tables, plan, put, put_market, ranked
from tests.markets import BALANCES, FLOWS, PERIODS, returns, sound, watchlist

FIGURES = [*FLOWS, *BALANCES]
FALLEN = [250] * 6 + [40, 40]


def with_last(table, **figures):
    table.loc[table.index[-1], list(figures)] = list(figures.values())
    return table


def in_thousands(table):
    table.loc[table.index[-1], FIGURES] /= 1000
    return table


@pytest.fixture(scope="module")
def breaches(tmp_path_factory):
    home, copier = new_home(tmp_path_factory.mktemp("breaches")), returns("Copied", FALLEN)
    cases = [
        returns("Plain", FALLEN),
        with_last(copier, **copier.iloc[-2][FIGURES]),
        in_thousands(returns("Negative in thousands", [250] * 7 + [-30])),
        in_thousands(returns("Short in thousands", [250] * 7 + [60])),
        in_thousands(returns("Cured in thousands", [250] * 6 + [40, 250])),
        with_last(returns("No balance sheet", FALLEN), **dict.fromkeys(BALANCES)),
        with_last(returns("No requirement since", [250] * 6 + [40, 90]), required_capital=None),
        with_last(returns("Zero requirement", [250] * 7 + [-30]), equity=None, required_capital=0),
        with_last(returns("No requirement", [250] * 7 + [-30]), equity=None, required_capital=None),
        with_last(returns("Owes more than it has", [250] * 7 + [-30]), equity=None, available_capital=None),
        returns("Insolvent and silent", [250, 250, -50]),
        returns("Silent", [250] * 3),
        returns("Overdue", [250] * 4),
        returns("Left", [250, 40]),
        returns("Filed after leaving", [250] * 8),
        returns("Insolvent after leaving", FALLEN),
        returns("Unmeasured", [250] * 8).drop(columns=["available_capital", "required_capital"]),
    ]
    register = home.root.parent / "register.csv"
    register.write_text("insurer,exited\nLeft,2022Q3\nFiled after leaving,2023Q1\nInsolvent after leaving,2023Q1\n")
    put(home, pd.concat([sound(14), *cases]), basis="period", register=register)
    tables = ranked(home).tables
    return tables["watchlist"].set_index("insurer"), tables["reasons"].query("position == 1").set_index("insurer"), home


@pytest.mark.parametrize(
    ("insurer", "words", "period"),
    [
        ("Plain", "40%, under the minimum", "2023Q4"),
        ("Copied", "40%, under the minimum", "2023Q3"),
        ("Negative in thousands", "-30%, under the minimum", "2023Q4"),
        ("Short in thousands", "60%, under the minimum", "2023Q4"),
        ("Cured in thousands", "40%, under the minimum", "2023Q3"),
        ("No balance sheet", "40%, under the minimum", "2023Q3"),
        ("No requirement since", "40%, under the minimum", "2023Q3"),
        ("Zero requirement", "Available capital is negative", "2023Q4"),
        ("No requirement", "Available capital is negative", "2023Q4"),
        ("Owes more than it has", "Equity is not positive", "2023Q4"),
        ("Insolvent and silent", "-50%, under the minimum", "2022Q3"),
        ("Insolvent after leaving", "40%, under the minimum", "2023Q4"),
    ],
)
def test_a_known_breach_is_act_with_its_date_and_its_own_cells(breaches, insurer, words, period):
    table, reasons, home = breaches
    reason = reasons.loc[insurer]
    assert table.at[insurer, "status"] == "act"
    assert words in reason["reason"] and period in reason["reason"] and reason["period"] == period
    filed = pd.read_csv(home.root.parent / "returns.csv")
    rows = {int(cell.partition("!")[2][1:]) - 2 for cell in reason["source"].split("; ")}
    assert filed.loc[list(rows), ["insurer", "period"]].to_numpy().tolist() == [[insurer, period]]


def test_only_the_register_makes_an_exit(breaches):
    table, _, home = breaches
    statuses = table["status"]
    assert statuses[["Silent", "Overdue", "Left", "Filed after leaving"]].tolist() == [
        "silent",
        "watch",
        *["exited"] * 2,
    ]
    queried = marts(home)("queries").query("rule == 'filed_after_exit'")
    assert set(queried["insurer"]) == {"Filed after leaving", "Insolvent after leaving"}
    assert set(queried["period"]) == {"2023Q2", "2023Q3", "2023Q4"}


def test_the_sound_are_clear_and_the_unmeasured_are_not(breaches):
    statuses = breaches[0]["status"]
    assert set(statuses.filter(like="Sound")) == {"clear"}
    assert statuses["Unmeasured"] == "unknown"


def test_capital_filed_only_at_year_end_stands_between_year_ends(home):
    periods = [*PERIODS, "2024Q1"]
    table = pd.concat([sound(6, periods), returns("Short", [250] * 7 + [-40, -40], periods)], ignore_index=True)
    table.loc[~table["period"].str.endswith("Q4"), BALANCES] = None
    put(home, table, basis="period")
    found = watchlist(home)
    assert found.loc["Short", ["rank", "status", "figures_period", "figures_age"]].tolist() == [1, "act", "2023Q4", 1]
    assert set(found["status"].drop("Short")) == {"clear"}


def test_staggered_year_ends_are_all_judged_in_the_latest_quarter(home, tmp_path):
    ends = {f"Insurer {n}": n % 4 + 1 for n in range(12)}
    ratios = {"Insurer 0": [250, 250, 40], "Insurer 1": [250, 250]}
    tables = [
        returns(name, ratios.get(name, [250] * 3), [f"{year}Q{end}" for year in (2021, 2022, 2023)])
        for name, end in ends.items()
    ]
    (tmp_path / "register.csv").write_text(
        "insurer,year_end\n" + "".join(f"{n},{3 * end}\n" for n, end in ends.items())
    )
    put(home, pd.concat(tables), basis="year", register=tmp_path / "register.csv")
    found = watchlist(home)
    assert plan(home).period == "2023Q4"
    assert found["rule"].dropna().to_dict() == {"Insurer 0": "under_minimum", "Insurer 1": "overdue"}
    assert (found["status"] == "clear").sum() == 10
    assert found["market_share"].between(8, 10).all()


def test_early_filers_make_a_provisional_quarter(home):
    put(home, pd.concat([sound(8), returns("Short", FALLEN), returns("Late", [250] * 7)]), basis="period")
    early = [returns("Sound 0", [-30], ["2024Q1"], 0.09), returns("Sound 1", [250], ["2024Q1"], 0.09)]
    put(home, pd.concat(early), "early.csv", basis="period")
    found = ranked(home)
    table = found.tables["watchlist"].set_index("insurer")
    assert (plan(home).period, plan(home, method="published").period) == ("2024Q1", "2023Q4")
    assert found.remarks[0].startswith("2024Q1 is provisional: 2 of 10 returns due are in")
    assert table["rule"].dropna().to_dict() == {"Sound 0": "under_minimum", "Short": "under_minimum", "Late": "overdue"}
    assert table.loc["Sound 2", ["status", "is_awaited", "figures_age"]].tolist() == ["clear", True, 1]
    assert marts(home)("queries").query("rule == 'stopped_filing'")["insurer"].tolist() == ["Late"]


def test_each_insurer_is_late_by_its_own_frequency(home):
    periods = [f"{year}Q{quarter}" for year in range(2019, 2024) for quarter in (1, 2, 3, 4)][:-1]
    filed = {
        "Half-yearly": "-x" * 9,
        "Half-yearly and late": "-x" * 8,
        "Yearly": "---x" * 4,
        "Now yearly": "xxxx" + "---x" * 3,
        "Sporadic": "x---" * 5,
        "Yearly and late": "---x" * 3,
        "Yearly and silent": "---x" * 2,
    }
    tables = [returns(name, [250 if x == "x" else None for x in marks], periods) for name, marks in filed.items()]
    put(home, pd.concat([sound(4, periods), *tables]), basis="period")
    status = marts(home)("filing_status").set_index("insurer").loc[list(filed)]
    assert status["returns_overdue"].tolist() == [0, 1, 0, 0, 2, 1, 2]
    assert status.index[status["is_silent"]].tolist() == ["Yearly and silent"]


def untidy_market(random, periods):
    """Returns, year ends, and by insurer and period whether a filed capital figure is a breach and what was spoilt."""
    tables, year_ends, shown, spoilt = [], {}, {}, set()
    for name in (f"Insurer {n}" for n in range(36)):
        apart, end = random.choice([1, 1, 1, 2, 4]), random.integers(4)
        stops, year_end_only = random.integers(3, 3 * len(periods)), random.random() < 0.2
        ratios = random.choice([130, 260]) + np.cumsum(random.normal(-6, 35, len(periods)))
        table, year_ends[name] = returns(name, ratios, periods, random.normal(0.05, 0.1)), 3 * end + 3
        kept = [n for n in range(min(stops, len(periods))) if (n - end) % apart == 0]
        # A wrong unit can be told only from a record of right ones.
        faults = {n: random.choice(["gap", "unit", "copy", "flows only"]) for n in kept[4::3] if random.random() < 0.7}
        for before, n in zip([None, *kept], kept, strict=False):
            fault = faults.get(n, "flows only" if year_end_only and n % 4 != end else None)
            if fault == "unit":
                table.loc[n, FIGURES] *= random.choice([1000, 0.001])
            elif fault == "copy":
                table.loc[n, FIGURES] = table.loc[before, FIGURES]
            elif fault == "flows only":
                table.loc[n, BALANCES] = None
            if fault is None or (fault == "unit" and ratios[n] < 100):
                shown[name, periods[n]] = ratios[n] < 100
        filed = [n for n in kept if faults.get(n) != "gap"]
        # Flows alone spoil a return only where balances came before them.
        harmless = [n for n, fault in faults.items() if fault == "flows only" and year_end_only]
        spoilt |= {(name, periods[n]) for n in range(len(periods)) if n not in filed or n in faults.keys() - harmless}
        tables.append(table.loc[filed])
    return pd.concat(tables), year_ends, shown, spoilt


@pytest.mark.parametrize("seed", [1, 2])
def test_bad_news_stands_in_any_untidy_market(home, tmp_path, seed):
    periods = [f"{year}Q{quarter}" for year in (2021, 2022, 2023) for quarter in (1, 2, 3, 4)]
    table, year_ends, shown, spoilt = untidy_market(np.random.default_rng(seed), periods)
    pd.Series(year_ends, name="year_end").rename_axis("insurer").to_csv(tmp_path / "register.csv")
    put(home, table, basis="period", register=tmp_path / "register.csv")
    lists = {period: ranked(home, period) for period in periods[4:]}
    statuses = pd.DataFrame({p: each.tables["watchlist"].set_index("insurer")["status"] for p, each in lists.items()})

    in_breach = pd.Series(shown).unstack().reindex(columns=periods).astype(float).ffill(axis=1)[periods[4:]] == 1
    assert set(statuses[in_breach].stack().dropna()) == {"act"}
    improved = statuses.map(STATUSES.index).diff(axis=1).stack() > 0
    assert not set(improved.index[improved]) & spoilt
    assert in_breach.sum().sum() > 20 and improved.any() and {"silent", "watch", "clear"} <= set(statuses.stack())
    sources = ("returns.csv!", *CELL_LESS)
    assert all(each.tables["reasons"]["source"].str.startswith(sources).all() for each in lists.values())


def test_the_simulated_market_has_untidy_insurers(home):
    market = simulate(40, 16, errors=0)
    put_market(home, market)
    found = watchlist(home).join(market.insurers.set_index("insurer")).query("habit != 'quarterly'")
    assert found.set_index("habit")[["rule", "figures_age"]].fillna({"rule": ""}).T.to_dict("list") == {
        "falls silent": ["silent", 6],
        "late": ["overdue", 1],
        "yearly to June": ["", 2],
        "half-yearly": ["", 0],
        "balances at year end": ["", 0],
    }


@pytest.mark.parametrize("quarterly", [0, 9])
def test_yearly_filers_are_grouped_whatever_their_year_end(home, quarterly):
    tables = [
        returns(f"Yearly {n}", [200 + 20 * n] * 4, [f"{year}Q{n % 4 + 1}" for year in range(2020, 2024)])
        for n in range(8)
    ]
    put(home, pd.concat(tables), basis="year")
    if quarterly:
        periods = [f"{year}Q{quarter}" for year in range(2020, 2024) for quarter in (1, 2, 3, 4)]
        put(home, sound(quarterly, periods), "quarterly.csv", basis="period")
    tables = own_tables(history(home))
    frames = tables["panel"], tables["filing_status"], tables["standing"]
    window, _ = windows.supervisory(*frames, ["solvency_ratio"], quarters=12, years=4)
    assert len(window.insurers) == 8 + quarterly and not np.isnan(window.values).any()
