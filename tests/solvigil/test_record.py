"""The committee's overrides and actions, exposures, and how the pack reports them."""

import re

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from solvigil.report import insurer_pages
from solvigil.report.contents import PackContents
from solvigil.report.names import anchor, ordinary_case
from solvigil.report.pack import pack
from solvigil.report.sections import exposures
from solvigil.watchlist.wording import money
from tests import packs
from tests.evidence import follow_every_reason
from tests.helpers import new_home, plan, put
from tests.markets import PERIODS, returns, sound

RECORDS = {
    "overrides.csv": """insurer,status,reason,owner,from,expires
sound 0,act,Fraud alleged,Desk,2023Q2,2024Q2
Short 0,clear,Guarantee,Desk,2023Q4,2023Q4
Sound 1,watch,Rumour,Desk,2023Q1,2023Q3
""",
    "actions.csv": """insurer,action,owner,from,due,done
Short 1,Get a plan,Ann's team,2023Q3,2024-01-31,
Short 2,Visit,Desk,2023Q3,2024-01-31,2024-01-15
,Survey,Desk,2023Q4,2099-01-01,
""",
    "exposures.csv": """insurer,exposure,limit
Short 1,300,500
SHORT 1,400,600
Sound 2,100,100
Sound 3,50,
Stranger,10,5
""",
    "register.csv": "insurer,condition,condition_from\nShort 3,Run off,2023Q1\nShort 4,run-off,2024Q1\n",
}


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    home, periods = new_home(tmp_path_factory.mktemp("record")), PERIODS[-2:]
    short = [returns(f"Short {n}", [200 if n == 1 else 80, 50 + n], periods) for n in range(21)]
    put(home, pd.concat([sound(9, periods), *short]), basis="period")
    for name, text in RECORDS.items():
        (home / name).write_text(text)
    return packs.contents(home)


@pytest.fixture(scope="module")
def html(shown):
    return BeautifulSoup(pack(shown).partition(b"</main>")[0], "html.parser")


def rows(html, selector):
    return [" ".join(row.get_text(" ").split()) for row in html.select(f"{selector} tbody tr")]


def test_an_override_leads_with_the_computed_status_beside_it(shown, html):
    row = shown.find({"insurer": "Sound 0"})
    assert (row["status"], row["decided_status"], row["quarters_listed"]) == ("clear", "act", 3)
    assert shown.notes["watchlist"]["statuses"] == {"act": 21, "clear": 9}
    assert rows(html, "#sought")[1].startswith("Sound 0 Fraud alleged computed: clear")
    assert "21 of 30 insurers need action" in html.select_one(".lead").text
    filtered = {link.text for link in html.select("#ranks tr[data-status=act] a")}
    assert "Sound 0" in filtered and "Short 0" not in filtered


def test_no_decision_is_cut_and_no_override_hides_a_breach(html):
    assert {link.text for link in html.select("#sought a")} == {"Sound 0", *(f"Short {n}" for n in range(21))}
    assert "Guarantee computed: act. Solvency 50%, under 100%" in rows(html, "#sought")[-1]


def test_what_is_new_follows_the_decided_status(html):
    news = " ".join(html.select_one("#news").text.split())
    assert news == "Since 2023Q3. Now need action: Short 1. Left the list: Short 0; Sound 1."


def test_overdue_actions_expired_overrides_and_the_registers_marks_are_reported(html):
    assert {
        "Short 1 Get a plan Ann's team overdue 2024-01-31",
        "The market Survey Desk 2099-01-01",
        "Sound 1 clear Watch: Rumour Desk expired 2023Q3",
        "Short 0 clear computed: act Clear: Guarantee Desk ends now 2023Q4",
    } <= set(rows(html, "#record"))
    record = html.select_one("#record").text
    assert "Visit" not in record and "In run-off: Short 3." in record
    assert re.search(r"1 override expired\s+1 action overdue", html.select_one(".tally").text)


def test_an_earlier_quarter_knows_nothing_of_later_actions(shown):
    earlier = plan(shown.plan.home, "2023Q3")
    assert [action.state(earlier.review_day) for action in earlier.actions] == ["open", "open"]


def test_exposures_add_up_by_status_and_none_is_lost(shown, html):
    assert shown.find({"insurer": "Short 1"})["exposure"] == 700
    assert rows(html, "#exposures")[:5] == [
        "act 700 81% Short 1",
        "clear 150 17% Sound 2 ; Sound 3",
        "not in the returns 10 1% Stranger",
        "Short 1 act 700 500 200",
        "Stranger not in the returns 10 5 5",
    ]
    assert rows(html, "#exposures")[-1] == "Now need action Short 1 clear act 700"


def test_exposure_in_a_scenario_keeps_known_breaches_and_never_takes_unknown_for_safe(shown):
    stress = pd.DataFrame(
        {
            "insurer": ["Short 1", "Sound 2", "Sound 3"],
            "scenario": "quake",
            "outcome": ["already short", "falls short", "unknown"],
        }
    )
    stressed = PackContents(shown.plan, shown.tables | shown.outcomes | {"stress": stress}, [])
    (found,) = exposures.context(stressed)["scenarios"]
    assert (found["short"], found["new"], found["unknown"]) == (800, 100, 60)


def test_every_name_is_a_link_to_a_page_that_exists(shown, html):
    targets = {element["id"] for element in html.select("[id]")} | {"top"}
    assert {link["href"][1:] for link in html.select("a")} <= targets
    names = html.find_all(string=re.compile(r"(Short|Sound) \d"))
    assert {name.parent.name for name in names} == {"a", "h2"}
    assert anchor({"insurer": "Short 1", "rank": 3}) == anchor({"insurer": "Short 1", "rank": 9, "sector": "general"})


def test_a_cell_is_known_by_its_period_when_a_file_keeps_its_name(home):
    for period, ratio in (("2023Q3", 150), ("2023Q4", 50)):
        put(home, pd.concat([returns("Falls", [ratio], [period]), sound(3, [period])]), "a; b.csv", basis="period")
    cited = packs.contents(home).tables["citations"].query("insurer == 'Falls' and position == 1")
    assert cited[["item", "period"]].to_numpy().tolist() == [
        ["available_capital", "2023Q4"],
        ["required_capital", "2023Q4"],
    ]


def test_a_listed_insurers_first_reason_is_its_rule_and_is_borne_out(shown):
    first = shown.tables["reasons"].query("position == 1 and insurer.str.startswith('Short')")
    assert first["reason"].str.contains("under the minimum of 100%").all()
    assert follow_every_reason(shown.tables | {"reasons": first}, shown.plan, shown.plan.home.root.parent) == 21


@pytest.mark.parametrize(
    ("filed", "read"),
    [
        ("THE KENYAN ALLIANCE INSURANCE CO. LTD", "The Kenyan Alliance Insurance Co. Ltd"),
        ("NCBA AND AAR RE OF AFRICA (K) PLC", "NCBA and AAR Re of Africa (K) PLC"),
        ("O'NEILL LLOYD'S INTRA-AFRICA", "O'Neill Lloyd's Intra-Africa"),
        ("PORTO SEGURO CIA DE SAÚDE S.A.", "Porto Seguro Cia de Saúde S.A."),
        ("ICEA Lion", "ICEA Lion"),
    ],
)
def test_a_name_in_capitals_is_shown_in_ordinary_case(filed, read):
    assert ordinary_case(filed) == read


def test_amounts_read_as_a_committee_says_them():
    said = [money(value, "KES") for value in (2_424e6, -310.4e6, 999.9e6, 50_359)]
    assert said == ["KES 2.4bn", "KES -310m", "KES 1.0bn", "KES 50,359"]


def test_a_large_markets_pages_unfold_from_a_link_or_a_bookmark(page, shown, tmp_path, monkeypatch):
    monkeypatch.setattr(insurer_pages, "MOST_SHOWN", 2)
    (tmp_path / "pack.html").write_bytes(pack(shown))
    page.goto(f"{(tmp_path / 'pack.html').as_uri()}#{anchor({'insurer': 'Sound 5'})}")
    expect(page.locator(".insurer:focus h2")).to_have_text("Sound 5")
    page.locator("#sought").get_by_role("link", name="Short 20").click()
    expect(page.locator(".insurer:focus h2")).to_have_text("Short 20")
    page.locator(".insurer:focus .chart svg").first.wait_for()
    assert page.locator(".insurer").count() == 4
    page.click("#all-pages")
    expect(page.locator(".insurer h2")).to_have_text([row["insurer"] for row in shown.insurers])
