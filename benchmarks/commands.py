"""Whole commands in new processes. Kernels and dbt's parse are warm; no result is cached."""

import io
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import SOLVIGIL, command, compare, real_data, timed

# Runs a script, and prints the seconds that Numba spent compiling for it.
COMPILING = """
import runpy, sys
from numba.core.event import install_timer
with install_timer("numba:compiler_lock", print):
    runpy.run_path(sys.argv.pop(1))
"""
study, plain_script = real_data() / "kenya-medical", Path(__file__).with_name("plain_script.py")

with tempfile.TemporaryDirectory() as scratch:
    folder, home = Path(scratch), Path(scratch) / "home"

    def solvigil(*arguments: object) -> str:
        return command(SOLVIGIL, *arguments, "--home", home)

    def fresh_study() -> None:
        shutil.rmtree(home, ignore_errors=True)
        lists = ["--periods", study / "quarterly_labels.xls", "--register", study / "register.csv"]
        solvigil("load", study / "Medical_quarterly.xls", "--layout", "kenya-medical", *lists)

    fresh_study()
    solvigil("run")
    first, _ = timed(lambda: solvigil("run", "--method", "published"), 3, fresh_study)
    script, compiling = timed(lambda: command(sys.executable, "-c", COMPILING, plain_script, study, folder), 3)
    expected = pd.read_csv(folder / "ratios.csv").melt(["insurer", "period"], var_name="ratio")
    both = expected.merge(
        pd.read_csv(io.StringIO(solvigil("export", "ratios", "--method", "published"))),
        on=["insurer", "period", "ratio"],
    )
    assert len(both) == len(expected) and (both["value_x"] - both["value_y"]).abs().max() < 1e-9
    remark = f"same ratios; the script compiles for {float(compiling.split()[-1]):.1f} s"
    compare("run --method published, Kenyan study", first, script, "one plain script", remark)
    compare(
        "The same run with nothing changed",
        timed(lambda: solvigil("run", "--method", "published"), 3)[0],
        first,
        "the first run",
    )

    quarters = [f"{year}Q{quarter}" for year in range(2019, 2024) for quarter in (1, 2, 3, 4)]
    fresh_study()
    separate, _ = timed(lambda: [solvigil("run", "--quarter", quarter) for quarter in quarters])
    expected_list = solvigil("export", "watchlist")
    together, _ = timed(lambda: solvigil("run", "--from", quarters[0]), before=fresh_study)
    assert solvigil("export", "watchlist") == expected_list
    compare("run --from, 20 quarters", together, separate, "20 separate runs", "same watchlist")
