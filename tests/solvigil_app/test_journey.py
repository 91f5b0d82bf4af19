"""An analyst's quarter, in a browser alone."""

import docx
import pytest

from solvigil.returns.decisions import read_decisions
from tests.helpers import published, ui

pytestmark = pytest.mark.slow


def finish_run(page):
    page.get_by_role("progressbar").first.wait_for()
    page.get_by_role("progressbar").first.wait_for(state="detached", timeout=400_000)


def test_from_an_empty_home_through_the_kenyan_workbooks_to_a_letter(real, home, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with ui(home) as served:
        page.goto(served.link)
        assert "token" not in page.url
        page.get_by_role("link", name="Add returns").click()
        page.get_by_label("Drop returns here").set_input_files(sorted((real / "kenya-ira").glob("*.xlsx")))
        page.get_by_role("button", name="Read the files").click()
        page.get_by_text("figures for 2025Q4").wait_for()
        assert not (home / "ledger.json").exists()
        page.get_by_role("button", name="Confirm and load").click()
        page.get_by_role("button", name="Run the quarter").click()
        finish_run(page)

        page.get_by_role("link", name="Queries").click()
        query = page.locator("section").filter(has_text="filed as").first
        query.get_by_text("Decide", exact=True).click()
        query.get_by_label("Decision").select_option("correct")
        query.get_by_label("Right value").fill("123456789.5")
        query.get_by_label("Reason").fill("Confirmed by telephone")
        query.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Renew 2025Q4").click()
        finish_run(page)
        (decision,) = read_decisions(home / "decisions.csv")
        queries = published(home)["queries"]
        assert decision.value == 123456789.5
        assert decision.insurer in set(queries.loc[queries["reason"] == "Confirmed by telephone", "insurer"])

        page.goto(served.origin)
        assert not page.get_by_text("Out of date").count()
        page.get_by_role("link", name="Open the pack").click()
        page.get_by_text("Directline").first.wait_for()
        page.go_back()
        page.get_by_role("link", name="Letters").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Directline").click()
        with download.value.path().open("rb") as letter:
            assert "Directline" in " ".join(paragraph.text for paragraph in docx.Document(letter).paragraphs)
    assert all(url.startswith((served.origin, "data:")) for url in requested)
