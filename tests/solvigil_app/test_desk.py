"""The desk's pages behind the real door, with no console and no run."""

import html
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from dagster_project.instance import open_instance
from solvigil.publication import results
from solvigil.returns import ledger
from solvigil.returns.actions import read_actions
from solvigil.returns.decisions import read_decisions, read_overrides
from solvigil.returns.readers import limits
from solvigil.returns.register import read_entries
from solvigil_app.desk import desk, edits
from solvigil_app.servers import door
from solvigil_app.servers.address import Address
from tests.helpers import Served, free_port, plan

ELM = {"insurer": "Simulated Elm", "period": "2025Q4", "item": "equity", "seen": edits.NOTHING_SEEN}
PUBLIC = "https://desk.example.org"


@pytest.fixture
def served(copied, request):
    address = Address("127.0.0.1", free_port(), None, getattr(request, "param", ""), "a-token-for-these-tests-alone")
    with open_instance(copied) as instance, desk(copied, instance) as pages, address.listen("--port") as listener:
        app = Starlette(routes=[Mount("/", pages)], middleware=door.guards(address))
        server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield Served(f"http://127.0.0.1:{address.port}/?token={address.token}", None)
        server.should_exit = True
        thread.join()


def decide(served, **fields):
    return served.post("/queries/decide", data=ELM | {"action": "accept", "reason": "Seen"} | fields)


def contents(home):
    kept = [*home.root.glob("*.*"), *(home / "loads").rglob("*.*")]
    return {path: path.read_bytes() for path in kept}


@pytest.mark.parametrize("served", [PUBLIC], indirect=True)
def test_behind_a_proxy_its_name_is_accepted_and_the_cookie_is_secure(served):
    proxied = {"Host": "desk.example.org", "Origin": PUBLIC}
    cookie = served.get(f"/?token={served.token}", headers=proxied).headers["set-cookie"]
    assert "secure" in cookie and "httponly" in cookie and served.token not in cookie
    assert served.get("/", headers=proxied | {"Origin": "https://other.example.org"}).status_code == 403


def test_an_oversized_or_broken_upload_is_refused_and_changes_nothing(served, copied, monkeypatch):
    before = contents(copied)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    good = ("files", ("good.csv", "insurer,period,equity\nSimulated Elm,2025Q4,5\n"))
    for name, content, status, words in [
        ("big.csv", b"x" * 2**21, 413, "over the limit of 1 MB"),
        ("cut.xlsx", b"PK\x03\x04 and no more", 400, "cut.xlsx"),
        ("empty.csv", b"", 400, "empty.csv is empty"),
        ("notes.pdf", b"%PDF", 400, "not a type that Solvigil reads"),
        ("..", b"x", 400, "no name for a file"),
    ]:
        answer = served.post("/returns", files=[good, ("files", (name, content))])
        assert (answer.status_code, words in answer.text, "Confirm and load" in answer.text) == (status, True, False)
        if "/returns/" in answer.url:
            assert served.post(answer.url.removeprefix(served.origin), data={"choice": "load"}).status_code == 400
    cut_short = {"Content-Type": "multipart/form-data; boundary=x"}
    assert served.post("/returns", data=b"--x\r\nContent-Disp", headers=cut_short).status_code == 400
    assert contents(copied) == before


def test_a_question_is_answered_before_a_load_which_can_then_be_withdrawn(served, copied):
    def mark(simulated):  # real returns cannot join simulated ones
        loads = ledger.read(copied)
        loads[0].simulated = simulated
        ledger.write(copied, loads)

    mark(simulated=False)
    asked = served.post(
        "/returns", files={"files": ("../../old.csv", "insurer,period,equity\nSimulated Elm,1987Q2,5\n")}
    )
    path = asked.url.removeprefix(served.origin)
    assert "A question" in asked.text and "1987Q2" in asked.text
    assert "not a number" in served.get(path, params={"unit": "many"}).text
    answers = {"accept_periods": "yes", "unit": "1000"}
    assert "5,000" in served.get(path, params=answers).text and len(ledger.read(copied)) == 1
    assert "Out of date" in served.post(path, data=answers).text
    assert ledger.read(copied)[-1].file == "old.csv"
    assert "Withdrew load 2" in served.post("/returns/withdraw", data={"number": "2"}).text
    mark(simulated=True)
    assert "Out of date" not in served.get("/").text


def test_people_deciding_at_once_lose_nothing(served, copied):
    periods = [f"{year}Q{quarter}" for year in (2024, 2025) for quarter in (1, 2, 3, 4)]
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda period: decide(served, period=period).ok, periods))
    assert len(read_decisions(copied / "decisions.csv")) == 8

    clash = decide(served, action="exclude", reason="Mine")
    assert clash.status_code == 409 and "Seen" in clash.text and len(read_decisions(copied / "decisions.csv")) == 8
    assert decide(served, action="exclude", reason="Mine", seen=re.search(r'"seen" value="(\w+)"', clash.text)[1]).ok
    assert read_decisions(copied / "decisions.csv")[-1].reason == "Mine"


def test_the_desk_and_excel_lose_nothing(served, copied):
    path = copied / "decisions.csv"
    excels = "Our decisions\nInsurer;Period;Item;Action;Value;Reason;#Checked by\n"
    excels += "Simulated Oak;2025Q3;cash;correct;1.234,5;Café;JM\n"
    path.write_bytes(excels.encode("cp1252"))
    assert decide(served, action="correct", value="-1.125", reason="=1+1 <b>").ok
    assert [(each.value, each.reason) for each in read_decisions(path)] == [(1234.5, "Café"), (-1.125, "=1+1 <b>")]
    assert all(kept in path.read_text() for kept in ("Our decisions", "#Checked by", "JM", "'=1+1"))
    assert not edits.lost(copied)

    path.write_bytes(f"{excels}Simulated Fir;2025Q3;;accept;;Later;\n".encode("cp1252"))  # saved from an old copy
    page = served.get("/").text
    assert "no longer has this entry" in page and "=1+1 &lt;b&gt;" in page
    served.post("/lost", data={"edit": edits.lost(copied)[0].id, "choice": "put back"})
    assert [each.reason for each in read_decisions(path)] == ["Café", "Later", "=1+1 <b>"]


def test_a_decision_that_no_run_could_read_is_not_written(served, copied):
    before = contents(copied)
    for fields in ({"reason": ""}, {"action": "correct"}, {"item": "equty"}, {"period": "soon"}):
        assert decide(served, **fields).status_code == 400
    assert contents(copied) == before
    (copied / "decisions.csv").write_text("insurer,period,action,reason\nElm,2025Q4,acept,Seen\n")
    assert "decisions.csv, row 2" in served.get("/").text


def test_renames_spellings_and_exits_are_confirmed_into_the_register(served, copied):
    def confirm(rule, insurer, other=""):
        seen = edits.Table(copied, "register.csv").seen({"insurer": other if rule == "similar_name" else insurer})
        form = {"rule": rule, "insurer": insurer, "suggested_insurer": other, "period": "2025Q4", "seen": seen}
        assert served.post("/queries/confirm", data=form | {"sector": "general"}).ok

    assert "Confirm that it" in served.get("/queries?search=stopped_filing").text
    count = len(read_entries(copied / "register.csv"))
    confirm("possible_successor", "Simulated Elm", "Simulated Fir")
    confirm("similar_name", "Simulated Firr", "Simulated Fir")
    confirm("similar_name", "Simulated Fur", "Simulated Fir")
    confirm("stopped_filing", "Simulated Alder")
    entries = {entry.insurer: entry for entry in read_entries(copied / "register.csv")}
    assert entries["Simulated Elm"].continues_as == "Simulated Fir" and len(entries) == count
    assert entries["Simulated Fir"].aliases == ("Simulated Firr", "Simulated Fur")
    assert entries["Simulated Alder"].exited == plan(copied).as_of and not edits.lost(copied)


def test_one_business_of_a_composite_exits_alone(served, copied):
    form = {"rule": "stopped_filing", "insurer": "Simulated Elm", "period": "2025Q4", "sector": "life"}
    seen = edits.Table(copied, "register.csv").seen({"insurer": "Simulated Elm"})
    assert served.post("/queries/confirm", data=form | {"seen": seen}).ok
    exits = {each.sector: each.exited for each in read_entries(copied / "register.csv") if "Elm" in each.insurer}
    assert exits == {"": None, "general": None, "life": plan(copied).as_of}


def test_the_committees_statuses_and_actions_are_recorded(served, copied):
    status = {"status": "act", "reason": "Inspection", "owner": "Chair", "from": "2025Q4", "expires": "2026Q1"}
    assert "Inspection" in served.post("/committee/status", data=ELM | status | {"back": "/committee"}).text
    assert read_overrides(copied / "overrides.csv")[0].status == "act"
    action = {"insurer": "Simulated Elm", "action": "Ask for a plan", "owner": "Chair", "back": "/committee"}
    assert "overdue" in served.post("/committee/action", data=action | {"from": "2025Q4", "due": "2026-03-01"}).text
    assert served.post("/committee/done", data=action).ok
    assert [each.done for each in read_actions(copied / "actions.csv")] == [date.today()]
    assert not edits.lost(copied)


def test_reports_are_served_and_nothing_else_in_the_home(served, copied):
    result = results.find(plan(copied))
    assert result.link() in html.unescape(served.get("/").text)
    assert served.get(result.link("report.xlsx")).content == (result.folder / "report.xlsx").read_bytes()
    assert served.get(result.link().replace(result["edition"], "pruned")).content == result.report.read_bytes()
    for name in ("watchlist.parquet", "..%2Fmanifest.json"):
        assert served.get(result.link("") + name).status_code == 404
    assert served.get("/letters.zip", params={"result": result.name}).content.startswith(b"PK")
