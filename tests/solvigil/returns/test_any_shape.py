"""One market, written in many shapes and spellings, gives the same figures."""

import csv
import io
import random

import openpyxl
import pytest

from tests.helpers import put, standing_figures

NAMES = ["Ash Mutual", "Société Générale, Vie", "Total Insurance Ltd", "Ёлка", "O'Hare & Sons", "0042"]
QUARTERS = [(2022, 4), (2023, 1), (2023, 2)]
ACCOUNTS = ["Direct", "Inward", "Claims", "Funds"]
ITEMS = '[items]\ngross_written_premium = ["Direct", "Inward"]\nnet_claims_paid = "-Claims"\nequity = "Funds"\n'
PERIODS = [
    lambda year, quarter: f"{year}Q{quarter}",
    lambda year, quarter: f"{year}.{quarter}Q",
    lambda year, quarter: f"{quarter}T{year}",
    lambda year, quarter: f"{year}.{quarter}",
    lambda year, quarter: f"{year}{3 * quarter:02}",
    lambda year, quarter: f"30/{3 * quarter:02}/{year}",
    lambda year, quarter: f"Q{quarter} {year % 100}",
]
AMOUNTS = [
    lambda value: f"{value:.1f}",
    lambda value: f"({-value:,.1f})" if value < 0 else f"{value:,.1f}",
    lambda value: f"{value:,.1f}".translate(str.maketrans(",.", ".,")),
    lambda value: f"{value:,.1f}".translate(str.maketrans(",.-", " ,−")),
]
UNITS = {"": 1, "Amounts in thousands": 1e3, "(EUR m)": 1e6, "Rs. lakh": 1e5, "'000": 1e3}


def wide(names, periods, cell):
    return [["Firm", "Date", *ACCOUNTS]] + [
        [name, period, *(cell(name, period, account) for account in ACCOUNTS)] for period in periods for name in names
    ], '[columns]\ninsurer = "Firm"\nperiod = "Date"\n'


def long(names, periods, cell):
    rows = [[a, period, name, cell(name, period, a)] for a in ACCOUNTS for period in periods for name in names]
    return [["Row", "Date", "Firm", "Sum"], *rows], '[columns]\ninsurer = "Firm"\nitem = "Row"\nvalue = "Sum"\n'


def periods_across(names, periods, cell):
    rows = [[name, a, *(cell(name, period, a) for period in periods)] for name in names for a in ACCOUNTS]
    return [["Firm", "Row", *periods], *rows], '[columns]\ninsurer = "Firm"\nitem = "Row"\n'


def two_heading_rows(names, periods, cell):
    upper = ["Firm", *(account if n == 0 else "" for account in ACCOUNTS for n in range(len(periods)))]
    rows = [[name, *(cell(name, period, a) for a in ACCOUNTS for period in periods)] for name in names]
    return [upper, ["", *periods * len(ACCOUNTS)], *rows], '[columns]\ninsurer = "Firm"\n'


def transposed(names, periods, cell):
    rows, layout = wide(names, periods, cell)
    return [list(column) for column in zip(*rows, strict=True)], "transposed = true\n" + layout


def a_table_for_each_period(names, periods, cell):
    rows = []
    for number, period in enumerate(periods):
        accounts = ACCOUNTS[number:] + ACCOUNTS[:number]
        rows += [[], ["Firm", *accounts, "Date"]]
        rows += [[name, *(cell(name, period, account) for account in accounts), period] for name in names]
    return rows, '[columns]\ninsurer = "Firm"\nperiod = "Date"\n'


SHAPES = [wide, long, periods_across, two_heading_rows, transposed, a_table_for_each_period]


def saved(rows, chance):
    if chance.random() < 0.3:
        book, content = openpyxl.Workbook(), io.BytesIO()
        margin = [None] * chance.randrange(3)
        for row in rows:
            book.active.append([*margin, *(cell if cell != "" else None for cell in row)])
        book.save(content)
        return content.getvalue(), "returns.xlsx"
    spell, text = chance.choice(AMOUNTS), io.StringIO()
    cells = [[spell(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]
    csv.writer(text, delimiter=chance.choice(",;\t")).writerows(cells)
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])), "returns.csv"


@pytest.mark.parametrize("seed", range(60))
def test_every_shape_and_spelling_gives_the_same_figures(home, tmp_path, seed):
    chance = random.Random(seed)
    spell = chance.choice(PERIODS)
    periods = {spell(*each): "{}Q{}".format(*each) for each in QUARTERS}
    market = {
        (name, period, account): chance.randint(-20_000, 90_000) / 2
        for name in NAMES
        for period in periods
        for account in ACCOUNTS
    }
    blank = chance.choice(list(market))
    del market[blank]
    total = chance.choice([None, "Total", "Kaikki yhtiöt", "Итого"])
    names = [*NAMES, total] if total else NAMES

    def cell(name, period, account):
        if name == total:
            return sum(market.get((each, period, account), 0.0) for each in NAMES)
        return market.get((name, period, account), "")

    rows, layout = SHAPES[seed % len(SHAPES)](names, list(periods), cell)
    statement, unit = chance.choice(list(UNITS.items()))
    rows = [[statement], *rows] if chance.random() < 0.5 else [*rows, [statement]]
    (tmp_path / "layout.toml").write_text(layout + ITEMS)
    put(home, *saved(rows, chance), layout=str(tmp_path / "layout.toml"), basis="period")

    sums = {
        "gross_written_premium": {"Direct": 1, "Inward": 1},
        "net_claims_paid": {"Claims": -1},
        "equity": {"Funds": 1},
    }
    expected = {
        (name, periods[period], item): unit * sum(sign * market[name, period, each] for each, sign in terms.items())
        for name in NAMES
        for period in periods
        for item, terms in sums.items()
        if all((name, period, each) in market for each in terms)
    }
    assert standing_figures(home).set_index(["insurer", "period", "item"])["value"].to_dict() == expected
