import io
import shutil
import zipfile

import pandas as pd
import pytest

from solvigil.home.scratch import workspace
from solvigil.publication import editions, recovery
from solvigil.returns import ledger
from tests.helpers import cli, plan, put


def document(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("text"), text)
    return content.getvalue()


def issue(planned, text, letters=("A",), kind="supervisory"):
    reports = {"report.html": text.encode(), "report.xlsx": document(text)}
    reports |= {f"letters/{name}.docx": document(text + name) for name in letters}
    edition = editions.Edition(kind, planned.key, {"watchlist": pd.DataFrame({"rank": [1]})}, reports, {}, [])
    with workspace(planned.home) as scratch:
        return editions.publish(edition, planned, scratch, "run")


def shown(home):
    return (home / "latest/report.html").read_text(), sorted(path.stem for path in (home / "latest").glob("letters/*"))


def correct(home, equity):
    put(home, f"insurer,period,equity\nA,2023Q4,{equity}\nB,2023Q4,7\n", f"correction {equity}.csv")


@pytest.fixture
def two_quarters(home):
    put(home, "insurer,period,equity\nA,2023Q3,5\nB,2023Q3,6\n", "third.csv")
    put(home, "insurer,period,equity\nA,2023Q4,4\nB,2023Q4,7\n", "fourth.csv")
    return home


def test_an_older_quarter_a_slower_run_or_the_papers_never_take_its_place(two_quarters):
    home, slow = two_quarters, plan(two_quarters)
    correct(home, 3)
    issue(plan(home), "corrected")
    issue(slow, "slow")
    issue(plan(home, "2023Q3"), "older")
    issue(plan(home, method="published"), "papers", kind="published")
    assert shown(home) == ("corrected", ["A"])


def test_a_new_edition_drops_old_letters_and_keeps_what_people_wrote_elsewhere(two_quarters):
    home = two_quarters
    first = issue(plan(home), "first", ["A", "B", "C"])
    (home / "latest/letters/B.docx").write_bytes(document("edited"))
    (home / "latest/notes.txt").write_text("mine")
    recovery.settle(home)
    assert (home / "latest/letters/B.docx").read_bytes() == document("edited")
    assert (first.folder / "letters/B.docx").read_bytes() == document("firstB")

    correct(home, 3)
    issue(plan(home), "second", ["A"])
    assert shown(home) == ("second", ["A"])
    kept = {path.name: path.read_bytes() for path in (home / "edited").rglob("*") if path.is_file()}
    assert kept == {"B.docx": document("edited"), "notes.txt": b"mine"}


@pytest.mark.parametrize("lost", ["", "letters", "report.html", "letters/A.docx", ".edition.json"])
def test_it_mends_itself(two_quarters, lost):
    home = two_quarters
    issue(plan(home), "pack")
    path = home / "latest" / lost
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.write_text("damaged")
    recovery.settle(home)
    assert shown(home) == ("pack", ["A"])
    assert (home / "latest/letters/A.docx").read_bytes() == document("packA")
    assert not (home / "edited").exists()


def test_it_follows_a_withdrawal(two_quarters):
    home = two_quarters
    issue(plan(home, "2023Q3"), "third", ["B"])
    issue(plan(home), "fourth")
    first, second = ledger.read(home)
    cli(home, "withdraw", second.number)
    assert shown(home) == ("third", ["B"])
    cli(home, "withdraw", first.number)
    assert not (home / "latest").exists()
