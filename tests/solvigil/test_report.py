import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from ml.parallel import in_turn
from solvigil.publication import results
from solvigil.report.sections import annex
from solvigil.returns.decisions import STATUSES
from solvigil.simulation import simulate
from solvigil.stages import solvency
from solvigil.watchlist.ranking import LISTED
from tests import packs
from tests.evidence import follow_every_reason
from tests.helpers import cli, new_home, plan, published, put, put_market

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


@pytest.fixture(scope="module")
def report(finished):
    return results.find(plan(finished)).report


def serious_faults(page):
    # Insurers' pages are all alike, and checking each would take half a minute.
    page.evaluate("[...document.querySelectorAll('.insurer')].slice(1).forEach((section) => section.remove())")
    found = Axe().run(page).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]


def test_the_first_screen_has_the_list_and_what_is_new(page, report, finished):
    page.set_viewport_size({"width": 1366, "height": 657})
    faults = opened(page, report)
    assert "Simulated data" in page.text_content("header")
    listed, statuses = page.locator("#sought tr:has(td)"), results.find(plan(finished))["statuses"]
    assert listed.count() == sum(statuses.get(status, 0) for status in LISTED) > 0
    for element in (page.locator("#news"), *listed.all()):
        expect(element).to_be_in_viewport(ratio=1)
    assert not faults
    assert not serious_faults(page)


def test_a_phone_gets_a_page_of_its_own_width(page, report):
    page.set_viewport_size({"width": 390, "height": 844})
    opened(page, report)
    assert "device-width" in page.get_attribute("meta[name=viewport]", "content")
    expect(page.locator("#sought td").first).to_be_in_viewport(ratio=1)
    page.locator("#sought a").first.click()
    chart = page.locator(".insurer .chart").first
    chart.scroll_into_view_if_needed()
    assert 300 < chart.locator("svg").first.bounding_box()["width"] <= 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert not serious_faults(page)


def test_the_keyboard_sorts_searches_and_goes_to_an_insurer_and_back(page, report):
    opened(page, report)
    names, statuses = page.locator("#ranks .name a"), page.locator("#ranks .status")
    page.get_by_role("button", name="Insurer", exact=True).press("Space")
    assert names.all_text_contents() == sorted(names.all_text_contents())
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert statuses.all_text_contents() == sorted(statuses.all_text_contents(), key=STATUSES.index)
    page.fill("#search", "BAOBAB  simulated")
    assert names.all_text_contents() == ["Simulated Baobab"]

    names.press("Enter")
    expect(page.locator(".insurer:focus h2")).to_have_text("Simulated Baobab")
    assert "#insurer-simulated-baobab" in page.url
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(names).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".insurer:focus")).to_be_in_viewport()
    page.go_back()
    expect(names).to_be_focused()


def test_a_print_draws_every_chart_and_says_when_it_is_filtered(page, report):
    faults = opened(page, report)
    page.locator(".tally .watch").click()
    page.evaluate("[...document.querySelectorAll('.insurer')].slice(2).forEach((section) => section.remove())")
    assert page.pdf(prefer_css_page_size=True).startswith(b"%PDF")
    assert page.locator(".chart:not(:has(svg))").count() == 0
    page.emulate_media(media="print")
    expect(page.locator("#found")).to_be_visible()
    shown = page.locator("#ranks tbody tr").count()
    expect(page.locator("#found")).to_have_text(f"Filtered by status watch: {shown} of 20 insurers.")
    expect(page.locator("#search")).to_be_hidden()
    assert not faults


def test_an_insurers_page_stands_alone_with_one_meaning_for_each_median(report, finished):
    html, queries = (
        BeautifulSoup(report.read_bytes().partition(b"</main>")[0], "html.parser"),
        published(finished)["queries"],
    )
    recent = queries[(queries["period"] > "2024Q4") & queries["decision"].isna()]
    compared = 0
    for section in html.select(".insurer"):
        for query in recent[recent["current_name"] == section.h2.text].itertuples():
            assert f"{query.message} {query.source}" in section.text
        assert "Latest return: " in section.text and "Data coverage" in section.text
        rows = {row.td.text: [cell.text for cell in row("td")] for row in section.select(".pair tr:has(td)")}
        for figure in section.select("figure"):
            chart, row = json.loads(figure.select_one(".chart")["data-chart"]), rows[figure.figcaption.text]
            median = chart["lines"][-1]["values"][chart["periods"].index(row[1])]
            assert float(row[3].replace("−", "-").replace(",", "")) == pytest.approx(median, abs=0.051)
            compared += 1
    assert compared > 60
    last = html.select(".insurer")[-1].text
    assert all(words in last for words in ("The method is “no change”", "Peer group", "Minimum, 100%"))


def test_every_reason_in_a_simulated_pack_leads_to_its_figures(finished):
    assert follow_every_reason(published(finished), plan(finished), finished.root.parent) > 20


@pytest.mark.slow
def test_every_reason_in_the_demo_leads_to_its_figures(home, all_cores):
    cli(home, "demo")
    assert follow_every_reason(published(home), plan(home), home / "simulated") > 40


def test_a_run_leaves_the_pack_its_workbook_and_its_letters_in_latest(report, finished):
    result = results.find(plan(finished))
    assert [name for name in result.reports if name.startswith("letters/Simulated ")]
    for name in result.reports:
        assert (finished / "latest" / name).read_bytes() == (result.folder / name).read_bytes()


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    home, table = new_home(tmp_path_factory.mktemp("awkward")), simulate(10, 6, eventful=False, errors=0.2).returns
    table["insurer"] = table["insurer"].replace(dict(zip(table["insurer"].unique(), AWKWARD, strict=False)))
    table.insert(2, "line", "../../Motor")
    put(home, table, "it's <b>.csv", basis="ytd")
    (home / "overrides.csv").write_text(
        "insurer,status,reason,owner,from,expires\n$x^$ {{ 1 }} a/b,act,<b>@SUM(1)</b>,+Desk,2020,2030\n"
    )
    (home / "actions.csv").write_text("insurer,action,owner,due\n<img src=x>,<img src=x>,<img src=x>,2020\n")
    (home / "exposures.csv").write_text("insurer,exposure,limit\n<img src=x>,2,1\n")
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
    assert not any(name.startswith("Q ") for name in openpyxl.load_workbook(pack).sheetnames)
    rows = list(csv.DictReader(io.StringIO(cli(awkward, "export", "watchlist", "--line", "motor").stdout)))
    assert f"'{AWKWARD[0]}" in {row["insurer"] for row in rows}
    assert "'+Desk" in {row["override_owner"] for row in rows}


def test_a_forecast_with_no_record_has_no_backtest_in_the_annex(home):
    put_market(home, simulate(10, 4, seed=1))
    shown = packs.contents(home)
    panel, status = shown.tables["panel"], shown.tables["standing"].assign(exit=None)
    shown.tables["scores"] = solvency.predict(panel, status, {}, shown.plan, in_turn).tables["scores"]
    assert len(shown.tables["scores"]) and annex.context(shown)["scores"] == []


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
