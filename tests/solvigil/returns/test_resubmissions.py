import json
import shutil
from datetime import date

import pytest

from solvigil import UserError
from solvigil.home.folder import Home
from solvigil.returns import ledger
from solvigil.returns.load import dry_run, withdraw
from solvigil.returns.options import Options, Question
from tests.helpers import marts, plan, put, standing_figures

HEADER = "insurer,period,equity\n"
FIRST = HEADER + "Ash,2022,1\nBox,2022,2\n"
CORRECTION = HEADER + "Ash,2022,5\n"


def values(home):
    return standing_figures(home)["value"].tolist()


def test_the_last_file_loaded_stands_even_if_it_was_loaded_before(home):
    put(home, FIRST)
    put(home, CORRECTION, "correction.csv")
    receipt = put(home, FIRST)
    assert receipt.load.number == 3 and "5.00 is now 1.00" in str(receipt)
    assert values(home) == [1, 2]
    withdraw(home, "3")
    assert values(home) == [5, 2]


def test_a_file_that_nothing_has_superseded_is_not_loaded_again(home):
    put(home, FIRST)
    put(home, HEADER + "Elm,2022,3\n", "other.csv")
    assert not put(home, FIRST).is_new


def test_the_receipt_says_what_still_stands_and_replace_removes_it(home):
    put(home, FIRST)
    receipt = str(put(home, CORRECTION, "correction.csv"))
    assert "still stand, for Box" in receipt and "--replace 1" in receipt
    assert "takes the place of load 1" in str(put(home, CORRECTION, "correction.csv", replace=1))
    assert values(home) == [5]


def test_a_refused_replacement_withdraws_nothing(home):
    put(home, FIRST)
    with pytest.raises(UserError, match="not an amount"):
        put(home, HEADER + "Ash,2022,five\n", replace=1)
    with pytest.raises(UserError, match="no standing load"):
        put(home, CORRECTION, replace=7)
    assert values(home) == [1, 2]


def test_a_dry_run_gives_the_receipts_and_writes_nothing(home, tmp_path):
    paths = [tmp_path / "first.csv", tmp_path / "second.csv"]
    paths[0].write_text(FIRST)
    paths[1].write_text(CORRECTION)
    assert [receipt.changed for receipt in dry_run(home, paths, Options())] == [0, 1]
    assert not home.root.exists()


def test_the_same_figures_in_other_cells_make_results_stale(home):
    put(home, FIRST)
    before = plan(home).inputs["returns"]
    withdraw(home, "1")
    put(home, HEADER + "Box,2022,2\nAsh,2022,1\n")
    assert plan(home).inputs["returns"] != before
    assert standing_figures(home)["source"].tolist() == ["returns.csv!C3", "returns.csv!C2"]


@pytest.mark.parametrize(("year", "doubt"), [(date.today().year + 1, "in the future"), (2002, "from the other")])
def test_an_unlikely_period_is_asked_about(home, year, doubt):
    table = FIRST + f"Ash,{year},3\n"
    with pytest.raises(Question, match=f"C4.*{year}Q4.*{doubt}") as asked:
        put(home, table)
    put(home, table, **{asked.value.option: asked.value.choices[0]})
    assert len(values(home)) == 3


def test_two_currencies_are_asked_about(home):
    put(home, FIRST, currency="KES")
    with pytest.raises(Question, match=r"in USD.*in KES"):
        put(home, HEADER + "Ash,2023,3\n", currency="USD")


def test_a_stated_basis_is_never_overruled(home):
    quarters = "".join(f"Ash,2023Q{number},{number}\n" for number in (1, 2, 3))
    put(home, "insurer,period,net_profit\n" + quarters, "early.csv", basis="period")
    receipt = put(home, "insurer,period,net_profit\nAsh,2022Q4,3\nAsh,2023Q4,4\n", basis="period")
    assert receipt.load.basis == "period" and "look like whole years" in str(receipt)
    assert marts(home)("flows")["twelve_months"].iloc[-1] == 1 + 2 + 3 + 4


def spoil(path, how):
    content = path.read_bytes()
    if how == "missing":
        path.unlink()
    else:
        path.write_bytes(content[:20] + b"\xff" * 10 + content[30:])


@pytest.mark.parametrize("how", ["missing", "damaged"])
@pytest.mark.parametrize("name", ["ledger.json", "figures.parquet"])
def test_a_lost_file_is_named_and_loading_again_restores_it(home, name, how):
    first = put(home, FIRST).load
    put(home, HEADER + "Ash,2023,3\n", "later.csv")
    before = plan(home).inputs
    spoil(home / name if name == "ledger.json" else first.table_path(home, "figures"), how)
    with pytest.raises(UserError, match=f"{name} is {how}.*load"):
        ledger.read(home)
    put(home, FIRST)
    assert values(home) == [1, 3, 2] and plan(home).inputs == before


def test_a_restored_load_stays_under_its_correction(home):
    put(home, FIRST)
    put(home, CORRECTION, "correction.csv")
    shutil.rmtree(home / "loads" / ledger.read(home)[0].key)
    assert "Restored load 1" in str(put(home, FIRST, "renamed.csv"))
    assert values(home) == [5, 2]


def test_a_ledger_with_no_spare_starts_again_and_names_what_it_lacks(home):
    put(home, FIRST)
    put(home, CORRECTION, "correction.csv")
    (home / ledger.LEDGER).unlink()
    (home / ledger.SPARE).unlink()
    assert "restored without correction.csv" in str(put(home, FIRST))


def test_a_format_1_ledger_opens_and_keeps_its_digests(home):
    load = put(home, FIRST).load
    entry = json.loads((home / ledger.LEDGER).read_text())[0]
    del entry["cells"], entry["checksums"], entry["answers"], entry["has_whole_years"]
    load.table_path(home, "errors").unlink()
    (home / ledger.LEDGER).write_text(json.dumps([entry]))
    assert not put(home, FIRST).is_new
    assert ledger.period_digests(ledger.read(home)) == {8091: [(load.periods["8091"], "returns.csv")]}
    assert "error_cell" not in set(marts(home)("queries")["rule"])


def test_a_layout_and_a_regime_inside_the_home_move_with_it(home, tmp_path):
    (home.create() / "own.toml").write_text('regime = "rules.toml"\n')
    (home / "rules.toml").write_text("minimum = 120\n")
    put(home, FIRST, layout=str(home / "own.toml"))
    moved = Home.at(home.root.rename(tmp_path / "moved"))
    assert plan(moved).regime.minimum == 120
    assert ledger.read(moved)[0].layout_path(moved) == str(moved / "own.toml")
