"""A run on all of Schedule P's 374 groups, and how the reserve warning does on them out of time."""

import io
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import schedule_p
from benchmarks.timing import SOLVIGIL, command, timed
from ml.reserves.scoring import score

with tempfile.TemporaryDirectory() as scratch:
    file, home = Path(scratch) / "schedule-p.csv", ["--home", Path(scratch) / "home"]
    schedule_p.triangles().to_csv(file, index=False)
    for arguments in (["load", file], ["run"], ["backtest", "--from", "2002Q4"]):
        seconds, _ = timed(lambda arguments=arguments: command(SOLVIGIL, *arguments, *home))
        print(f"Schedule P, {arguments[0]}: {seconds:.1f} s", flush=True)
    rows = schedule_p.task(pd.read_csv(io.StringIO(command(SOLVIGIL, "export", "reserve_backtest", *home))))
print(score(rows).pivot(index="metric", columns="model", values="value").round(3).to_string(na_rep=""))
