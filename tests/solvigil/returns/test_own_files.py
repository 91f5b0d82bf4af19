import pytest

from solvigil import UserError
from solvigil.returns.decisions import read_decisions, read_events, read_overrides
from solvigil.returns.register import read_entries
from tests.helpers import put, standing_figures

TWO_SPELLINGS = "insurer,period,equity\nAsh,2023Q3,1\nAsh Ltd,2023Q4,2\n"


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "own.csv").write_text(text)
        return tmp_path / "own.csv"

    return write


@pytest.mark.parametrize(
    ("reader", "header", "cause"),
    [
        (read_entries, "insurer,alias,type", "'alias'.*'aliases'.*'type'.*'kind'"),
        (read_entries, "insurer,colour", "'colour'"),
        (read_decisions, "insurer,period,line,items,action,value,reason", "'items'.*'item'"),
        (read_overrides, "insurer,status,reason,owner,from,expires,expire", "'expire'"),
        (read_events, "insurer,date,event,dates", "'dates'"),
    ],
)
def test_an_unknown_column_is_asked_about(written, reader, header, cause):
    with pytest.raises(UserError, match=cause):
        reader(written(header + "\n"))


def test_the_analysts_own_columns_are_kept(home, written):
    put(home, TWO_SPELLINGS, register=written("insurer,Notes,#Desk\nAsh,Call,North\n"))
    assert (home / "register.csv").read_text().splitlines()[1].endswith("Call,North")


def test_aliases_may_stand_on_lines_of_their_own(home, written):
    put(home, TWO_SPELLINGS, register=written('insurer,aliases\nAsh,"Ash plc\nAsh Ltd"\n'))
    assert set(standing_figures(home)["insurer"]) == {"Ash"}


def test_the_receipt_names_rows_and_aliases_that_match_nobody(home, written):
    receipt = put(home, TWO_SPELLINGS, register=written('insurer,aliases\nAsh,"Ash plc, Ash Ltd"\nBox,\n'))
    assert "in no return: 'Ash plc, Ash Ltd', 'Box'" in str(receipt)


def test_a_code_matches_without_the_zeros_that_excel_drops(home, written):
    put(home, "insurer,period,equity\n0073,2023Q4,1\n", register=written("insurer,aliases\nAsh,73\n"))
    assert standing_figures(home)["insurer"].tolist() == ["Ash"]
