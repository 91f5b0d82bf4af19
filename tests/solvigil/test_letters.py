import io
import zipfile
from dataclasses import replace
from datetime import timedelta

import docx
import pandas as pd
import pytest

from solvigil import UserError
from solvigil.letters import file_name
from solvigil.letters.template import Template
from solvigil.watchlist.wording import long_date
from tests import packs
from tests.helpers import new_home, put
from tests.markets import PERIODS, returns, sound

AWKWARD = '</w:t><w:fldSimple w:instr="INCLUDETEXT x"/> {{ request }} & \\1 ../O\'Neill'
YEAR = PERIODS[-4:]


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("letters"))
    late = returns("Late Mutual", [300, None, 300, None], YEAR)
    troubled = returns(AWKWARD, [150, None, 90, 60], YEAR)
    troubled.loc[troubled["period"] == "2023Q4", "total_assets"] *= 2
    slight = returns("Slight", [300] * 4, YEAR)
    slight.loc[3, "gross_written_premium"] = -50
    namesakes = [returns("Zambezi Life", [300] * 3, YEAR), returns("Zambezi Lite", [None] * 3 + [80], YEAR)]
    table = pd.concat([sound(6, YEAR), late, troubled, slight, *namesakes])
    put(home, table, "Sound 1 and Sound 2.csv", basis="period")
    (home / "register.csv").write_text("insurer,condition\nLate Mutual,Statutory management\n")
    return packs.contents(home)


@pytest.fixture(scope="module")
def letters(shown):
    return packs.letters(shown)


def text_of(letter):
    archive = zipfile.ZipFile(io.BytesIO(letter))
    return " ".join(archive.read(part).decode() for part in archive.namelist())


def paragraphs(letter):
    return [paragraph.text for paragraph in docx.Document(io.BytesIO(letter)).paragraphs]


def test_capital_comes_first_then_missing_returns_then_figures(letters):
    asked = packs.requests(letters[file_name(AWKWARD)])
    assert [subject for subject, _ in asked] == ["Capital, 2023Q4", "Missing return, 2023Q2", "Total assets, 2023Q4"]
    assert "a solvency ratio of 60%, against a minimum of 100%. The shortfall is" in asked[0][1]


def test_a_letter_is_addressed_and_gives_a_date_for_the_reply(letters, shown):
    text = "\n".join(paragraphs(letters["letters/Late Mutual.docx"]))
    assert "The Statutory Manager\nLate Mutual" in text
    assert f"reply in writing by {long_date(shown.plan.market.today + timedelta(21))}" in text


def test_a_trifle_is_not_asked_about_unless_the_floor_is_lowered(letters, shown):
    assert "letters/Slight.docx" not in letters
    plan, settings = shown.plan, shown.plan.settings
    lowered = settings.replace(letters=settings.letters.replace(materiality=0))
    assert "letters/Slight.docx" in packs.letters(shown, replace(plan, market=replace(plan.market, settings=lowered)))


def test_no_letter_names_another_insurer_or_the_ranking(letters, shown):
    assert shown.tables["queries"]["message"].str.contains('"Zambezi Li').any()  # the analyst's queries do name them
    names = set(shown.watchlist["insurer"])
    written = {name: text_of(letters[file_name(name)]) for name in names if file_name(name) in letters}
    assert len(written) == len(letters) == 4
    for insurer, text in written.items():
        assert not [word for word in [*names - {insurer}, "watch", "rank", "score"] if word in text]


def test_a_users_text_stays_text(letters):
    letter = letters[file_name(AWKWARD)]
    assert f"The Chief Executive\n{AWKWARD}" in paragraphs(letter)
    assert "<w:fldSimple" not in text_of(letter)


def test_every_insurer_gets_a_harmless_file_name_of_its_own():
    names = ["A/B", "A\\B", "A B", "../..", "CON", "x" * 300, "x" * 301, "太平保险", "平安保险", "AAR KENYA", "a.\x00"]
    files = [file_name(name).removeprefix("letters/") for name in names]
    assert len({file.lower() for file in files}) == len(names)
    assert not [file for file in files if set(file) & set("/\\\x00") or file[0] == "." or len(file) > 80]
    assert {"AAR Kenya.docx", "太平保险.docx"} <= set(files) and "CON.docx" not in files


def template(*lines, header=""):
    document, content = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = header
    for runs in lines:
        paragraph = document.add_paragraph()
        for run in runs:
            paragraph.add_run(run)
    document.save(content)
    return content.getvalue()


def test_a_users_template_may_have_fields_that_word_has_cut_up(tmp_path):
    lines = [
        ["To {", "{ insu", "rer }} on {{period", "}}."],
        ["{{ number }}. {{ subject }}"],
        ["{{ request }}"],
        ["End"],
    ]
    asked = [{"number": str(n), "subject": f"S{n}", "request": f"R\x07{n}"} for n in (1, 2)]
    letter = Template(template(*lines, header="{{ period }}"), tmp_path).fill({"insurer": "A", "period": "P"}, asked)
    assert paragraphs(letter) == ["To A on P.", "1. S1", "R 1", "2. S2", "R 2", "End"]
    assert docx.Document(io.BytesIO(letter)).sections[0].header.paragraphs[0].text == "P"


@pytest.mark.parametrize(
    ("lines", "fault"),
    [(None, "not a Word document"), (["{{ insurrer }}{{ request }}"], "Did you mean 'insurer'"), (["Hi"], "no {{ req")],
)
def test_a_faulty_template_is_refused_with_its_place(tmp_path, lines, fault):
    with pytest.raises(UserError, match=f"letter.docx.*{fault}"):
        Template(template(lines) if lines else b"plain text", tmp_path / "letter.docx")
