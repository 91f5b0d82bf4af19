from datetime import date

import pytest

from solvigil import UserError
from solvigil.returns.actions import read_actions
from solvigil.returns.exposures import Exposure, read_exposures


def written(folder, text):
    (folder / "file.csv").write_text(text, encoding="utf-8-sig")
    return folder / "file.csv"


def test_an_action_is_overdue_from_the_day_after_it_is_due_until_it_is_done(tmp_path):
    rows = "A,Visit,Desk,2025Q1,31/03/2026,\nA,Plan,Desk,,2025Q4,2026-04-02\n,Survey,Desk,,2025-01-01,Yes\n"
    actions = read_actions(written(tmp_path, f"Insurer,Action,Owner,From,Due,Done\n{rows}"))
    assert [action.due for action in actions] == [date(2026, 3, 31), date(2025, 12, 31), date(2025, 1, 1)]
    assert [action.state(date(2026, 3, 31)) for action in actions] == ["open", "overdue", "done"]
    assert [action.state(date(2026, 4, 2)) for action in actions] == ["overdue", "done", "done"]


@pytest.mark.parametrize(
    ("row", "fault"),
    [("A,Visit,,2026-01-01", "owner is empty"), ("A,Visit,Desk,soon", "not a date"), ("A,V,D,01/02/2026", "day/month")],
)
def test_a_faulty_action_is_refused_with_its_row(tmp_path, row, fault):
    with pytest.raises(UserError, match=f"row 2.*{fault}"):
        read_actions(written(tmp_path, f"insurer,action,owner,due\n{row}\n"))


def test_exposures_are_read_as_a_european_spreadsheet_saves_them(tmp_path):
    path = written(tmp_path, "insurer;exposure;limit\n007;1.500;2.000.000,50\nB;-;\nTotal;1.500;\n")
    assert read_exposures(path) == [Exposure("007", "", 1500, 2_000_000.5), Exposure("B", "", 0, None)]


@pytest.mark.parametrize("row", ["A,,5", "A,-1,5", "A,1,-5", "A,lots,5"])
def test_a_faulty_exposure_is_refused_with_its_row(tmp_path, row):
    with pytest.raises(UserError, match="row 2"):
        read_exposures(written(tmp_path, f"insurer,exposure,limit\n{row}\n"))
