"""The Casualty Actuarial Society's Schedule P triangles, which come with the chainladder package."""

from importlib.resources import files

import pandas as pd

LAST_YEAR = 2007  # later valuations have no new accident years
COLUMNS = {
    "GRCODE": "insurer",
    "DevelopmentYear": "period",
    "LOB": "line",
    "AccidentYear": "accident_year",
    "CumPaidLoss": "paid",
    "IncurredLosses": "incurred",
    "BulkLoss": "ibnr",
    "EarnedPremNet": "earned_premium",
}


def triangles() -> pd.DataFrame:
    """As `solvigil load` reads them, in thousands of dollars. Groups go by their codes, since some share a name."""
    table = pd.read_csv(files("chainladder") / "utils" / "data" / "clrd2025.csv").rename(columns=COLUMNS)
    return table.loc[table["period"] <= LAST_YEAR, list(COLUMNS.values())]


def task(backtest: pd.DataFrame) -> pd.DataFrame:
    """The rows that are scored: origins from 2002, with reserves of over a million dollars."""
    return backtest[(backtest["origin"] >= "2002") & (backtest["booked"] > 1_000)]
