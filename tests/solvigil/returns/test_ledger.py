import subprocess
import sys

import pytest

from solvigil import UserError
from solvigil.returns import ledger
from solvigil.returns.load import Options, load, withdraw
from tests.helpers import exported, plan, put, standing_figures

FIRST = "insurer,period,equity\nA,2022,1\nB,2022,2\n"


def contents(home):
    return {path: path.read_bytes() for path in home.root.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_loading_twice_changes_nothing(home):
    put(home, FIRST)
    before = contents(home)
    assert not put(home, FIRST, "renamed.csv").is_new
    assert contents(home) == before


def test_one_bad_file_stops_them_all(home, tmp_path):
    put(home, FIRST)
    before, paths = contents(home), [tmp_path / name for name in ("good.csv", "bad.csv", "register.csv")]
    for path, text in zip(
        paths, ["insurer,period,equity\nC,2022,3\n", "nonsense", "insurer,kind\nC,reinsurer\n"], strict=True
    ):
        path.write_text(text)
    with pytest.raises(UserError):
        load(home, paths[:2], Options(register=paths[2]))
    assert contents(home) == before


def test_a_resubmission_supersedes_keeps_lists_and_can_be_withdrawn(home):
    put(home, FIRST)
    receipt = put(home, "insurer,period,equity\na,2022,5\nB,2022,2\n", "again.csv")
    assert "A 2022Q4 total equity: 1.00 is now 5.00" in str(receipt)
    assert standing_figures(home)[["value", "source"]].to_numpy().tolist() == [
        [5, "again.csv!C2"],
        [2, "returns.csv!C3"],
    ]
    assert len(exported(home, "versions")) == 4
    assert exported(home, "changes")[["old_value", "new_value"]].to_numpy().tolist() == [[1, 5]]
    withdraw(home, "again.csv")
    assert standing_figures(home)["value"].tolist() == [1, 2]
    assert (home / "loads" / ledger.read(home)[1].key / "original" / "again.csv").exists()


def test_a_later_period_leaves_an_earlier_quarters_inputs_alone(home):
    put(home, FIRST)
    before = plan(home, "2022").key
    put(home, FIRST + "A,2023,7\n", "longer.csv")
    assert plan(home, "2022").key == before


@pytest.mark.parametrize(
    ("register", "cause"),
    [
        ("insurer,continues_as,from\nA,B,2022Q1\nB,A,2022Q2\n", "circle"),
        ("insurer,continues_as,from\nA,B,\n", "row 2: from is empty"),
        ("insurer,aliases\nA,C\nB,C\n", "both A and B"),
        ("insurer,aliases\nA,B\n", "two values"),
        ("insurer,kind\nA,bank\n", "one of insurer, reinsurer"),
    ],
)
def test_a_faulty_register_is_refused(home, tmp_path, register, cause):
    (tmp_path / "register.csv").write_text(register)
    with pytest.raises(UserError, match=cause):
        put(home, FIRST, register=tmp_path / "register.csv")


def test_real_returns_stay_out_of_a_simulated_home(home):
    put(home, FIRST, simulated=True)
    with pytest.raises(UserError, match="Simulated and real"):
        put(home, "insurer,period,equity\nC,2022,3\n")


# Arrow imports pandas when it first meets a Python value, so `load` cannot do without it.
@pytest.mark.parametrize(("command", "spared"), [("load", []), ("export", ["pandas", "pyarrow"])])
def test_the_quick_commands_start_without_the_heavy_libraries(command, spared):
    script = f"import sys, solvigil_app.cli.{command}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {*spared, "dagster", "sklearn"}.isdisjoint(modules)
