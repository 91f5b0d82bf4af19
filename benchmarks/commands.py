"""Whole commands in new processes. Kernels and dbt's parse are warm; no result is cached."""

import io
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import SOLVIGIL, command, compare, real_data, timed

study, workbook = real_data() / "kenya-medical", sorted(real_data().glob("kenya-ira/*.xlsx"))[-1]

with tempfile.TemporaryDirectory() as scratch:
    folder, home = Path(scratch), Path(scratch) / "home"

    def solvigil(*arguments: object) -> str:
        return command(SOLVIGIL, *arguments, "--home", home)

    def empty_home() -> None:
        shutil.rmtree(home, ignore_errors=True)

    def fresh_study() -> None:
        empty_home()
        lists = ["--periods", study / "quarterly_labels.xls", "--register", study / "register.csv"]
        solvigil("load", study / "Medical_quarterly.xls", "--layout", "kenya-medical", *lists)

    fresh_study()
    solvigil("run")
    first, _ = timed(lambda: solvigil("run", "--method", "published"), 3, fresh_study)
    script, _ = timed(lambda: command(sys.executable, Path(__file__).with_name("plain_script.py"), study, folder), 3)
    expected = pd.read_csv(folder / "ratios.csv").melt(["insurer", "period"], var_name="ratio")
    both = expected.merge(
        pd.read_csv(io.StringIO(solvigil("export", "ratios", "--method", "published"))),
        on=["insurer", "period", "ratio"],
    )
    assert len(both) == len(expected) and (both["value_x"] - both["value_y"]).abs().max() < 1e-9
    compare("run --method published, Kenyan study", first, script, "one plain script", "same ratios")
    compare(
        "The same run with nothing changed",
        timed(lambda: solvigil("run", "--method", "published"), 3)[0],
        first,
        "the first run",
    )

    reading = f"import pandas; pandas.read_excel({str(workbook)!r}, sheet_name=None, engine='openpyxl')"
    pandas, _ = timed(lambda: command(sys.executable, "-c", reading), 5)
    compare("--help", timed(lambda: command(SOLVIGIL, "--help"), 5)[0], pandas, "pandas and openpyxl")
    compare(
        "export ratios",
        timed(lambda: solvigil("export", "ratios", "--method", "published"), 5)[0],
        pandas,
        "pandas and openpyxl",
    )
    compare(
        "load, IRA workbook", timed(lambda: solvigil("load", workbook), 5, empty_home)[0], pandas, "pandas and openpyxl"
    )

    quarters = [f"{year}Q{quarter}" for year in range(2019, 2024) for quarter in (1, 2, 3, 4)]
    fresh_study()
    separate, _ = timed(lambda: [solvigil("run", "--quarter", quarter) for quarter in quarters])
    expected_list = solvigil("export", "watchlist")
    together, _ = timed(lambda: solvigil("run", "--from", quarters[0]), before=fresh_study)
    assert solvigil("export", "watchlist") == expected_list
    compare("run --from, 20 quarters", together, separate, "20 separate runs", "same watchlist")
