import io
import re
import zipfile

import pytest

from solvigil.letters import file_name
from solvigil.report.names import ordinary_case
from tests import packs
from tests.evidence import follow_every_reason


@pytest.fixture(scope="module")
def kenya(loaded):
    return packs.contents(loaded("kenya-ira/*.xlsx"))


def test_every_reason_in_the_kenyan_pack_leads_to_its_figures(real, kenya):
    assert follow_every_reason(kenya.tables, kenya.plan, real / "kenya-ira", unit=1000) > 2 * kenya.counts["clear"]


def test_every_reason_on_the_medical_insurers_leads_to_its_figures(real, study):
    shown = packs.contents(study)
    assert follow_every_reason(shown.tables, shown.plan, real / "kenya-medical", unit=1000) > 20


@pytest.mark.parametrize(
    ("file", "options", "unit"),
    [
        ("netherlands/returns.csv", {}, 1),
        ("kenya-annual/general_data.csv", {"layout": "kenya-annual"}, 1000),
        ("brazil/returns.csv", {}, 1),
        pytest.param("brazil-dental/returns.csv", {"basis": "ytd"}, 1, marks=pytest.mark.slow),
    ],
)
def test_every_reason_on_a_table_of_returns_leads_to_its_figures(real, loaded, file, options, unit):
    shown = packs.contents(loaded(file, **options))
    assert (
        follow_every_reason(shown.tables, shown.plan, (real / file).parent, unit, is_yearly="basis" not in options) > 50
    )


def test_kenyas_letters_ask_about_capital_first_and_name_nobody_else(kenya):
    letters = packs.letters(kenya)
    directline = packs.requests(letters[file_name("DIRECTLINE ASSURANCE COMPANY")])
    assert "KES -2,424,120,168" in directline[0][1]
    assert "50,359" not in str(directline)
    assert packs.requests(letters[file_name("MUA INSURANCE COMPANY")])[0][0] == "Capital, 2025Q4"
    composite = dict(packs.requests(letters[file_name("CORPORATE INSURANCE COMPANY")]))
    assert list(composite)[:2] == ["Capital, 2025Q4 (life business)", "Missing return, 2025Q4 (general business)"]

    names = set(kenya.watchlist["insurer"])
    for insurer in names:
        if letter := letters.get(file_name(insurer)):
            archive = zipfile.ZipFile(io.BytesIO(letter))
            text = " ".join(archive.read(part).decode() for part in archive.namelist())
            text = text.replace(ordinary_case(insurer).replace("&", "&amp;"), "").upper()
            assert not [other for other in names if other in text]
            assert not re.search(r"\b(WATCH|WATCHLIST|RANK|SCORE|PEERS?|INSURERS)\b", text)
