import csv
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from solvigil.publication import results
from solvigil.simulation import simulate
from tests.helpers import cli, new_home, plan, put, put_market
from tests.markets import FLOWS, returns, sound

AWKWARD = [
    '=HYPERLINK("x")',
    "</script><img src=x onerror=document.title='ran'>",
    "O'Neill'); drop table figures; --",
    "$x^$ {{ 1 }} a/b",
]


def opened(page, path):
    faults = []
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
    page.goto(path.as_uri())
    return faults


def test_the_pack_sorts_searches_opens_and_prints(page, finished):
    faults = opened(page, results.find(plan(finished)).report)
    names = page.locator("#ranks tbody td:nth-child(3)")
    assert "Simulated data" in page.text_content("header")
    page.get_by_role("button", name="Insurer", exact=True).click()
    assert names.all_text_contents() == sorted(names.all_text_contents())
    page.fill("#search", "BAOBAB")
    assert names.all_text_contents() == ["Simulated Baobab"]
    names.get_by_role("link").click()
    section = page.locator(f"#{page.url.partition('#')[2]}")
    assert section.locator("h2").text_content() == "Simulated Baobab"
    section.locator(".chart svg").first.wait_for()
    assert page.pdf(prefer_css_page_size=True).startswith(b"%PDF")
    assert page.locator(".chart:not(:has(svg))").count() == 0
    assert not faults


def test_a_provisional_pack_says_so_and_needs_only_premium_and_claims(home):
    table = pd.concat([sound(5), returns("Gone", [250] * 2)])
    table = table[(table["period"] < "2023Q4") | (table["insurer"] == "Sound 0")]
    put(home, table[["insurer", "period", *FLOWS[:3]]], basis="period")
    cli(home, "run")
    result = results.find(plan(home))
    text = result.report.read_text()
    assert "2023Q4 (provisional)" in text and "4 returns are awaited" in text and "Gone (silent)" in text
    sheet = openpyxl.load_workbook(result.folder / "report.xlsx")["Watchlist"]
    assert sheet["A1"].value.endswith("provisional") and "Figures age" in [cell.value for cell in sheet[3]]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    home, table = new_home(tmp_path_factory.mktemp("awkward")), simulate(10, 6, eventful=False, errors=0.2).returns
    table["insurer"] = table["insurer"].replace(dict(zip(table["insurer"].unique(), AWKWARD, strict=False)))
    table.insert(2, "line", "../../Motor")
    put(home, table, "it's <b>.csv", basis="ytd")
    (home / "overrides.csv").write_text(
        "insurer,status,reason,owner,from,expires\n$x^$ {{ 1 }} a/b,act,<b>@SUM(1)</b>,+Desk,2020,2030\n"
    )
    cli(home, "run", "--line", "../../Motor")
    return home


def test_names_stay_text_in_the_pack(page, awkward):
    faults = opened(page, results.find(plan(awkward, line="motor")).report)
    assert set(AWKWARD) <= set(page.locator(".insurer h2").all_text_contents())
    assert "<b>@SUM(1)</b>" in page.text_content("#insurers")
    assert page.locator("img").count() == 0 and page.title() != "ran"
    assert not faults


def test_names_stay_text_in_spreadsheets(awkward, tmp_path):
    cli(awkward, "export", "watchlist", "--line", "motor", "-o", tmp_path / "list.xlsx")
    pack = results.find(plan(awkward, line="motor")).folder / "report.xlsx"
    for path in (tmp_path / "list.xlsx", pack):
        cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows() for cell in row]
        assert set(AWKWARD) <= {cell.value for cell in cells}
        assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]
    assert any(name.startswith("Q ") for name in openpyxl.load_workbook(pack).sheetnames)
    rows = list(csv.DictReader(io.StringIO(cli(awkward, "export", "watchlist", "--line", "motor").stdout)))
    assert f"'{AWKWARD[0]}" in {row["insurer"] for row in rows}
    assert "'+Desk" in {row["override_owner"] for row in rows}


@pytest.mark.slow
def test_a_pack_of_three_thousand_stays_small_and_searchable(page, home):
    put_market(home, simulate(3000, 20, seed=100))
    report = Path(cli(home, "run").stdout.strip())
    assert report.stat().st_size < 25e6
    faults = opened(page, report)
    page.fill("#search", "Willow 74")
    page.locator("#ranks").get_by_role("link", name="Simulated Willow 74", exact=True).click()
    page.get_by_role("heading", name="Simulated Willow 74", exact=True).wait_for()
    assert not faults
