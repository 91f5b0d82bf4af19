"""Triangles for tests: the textbooks' and Schedule P from the chainladder package, and small ones made here."""

from importlib.resources import files

import numpy as np
import pandas as pd

from solvigil.config import quarters

SAMPLES = files("chainladder") / "utils" / "data"


def textbook(name):
    """Paid claims alone, as the dbt model `triangles` would give them."""
    table = pd.read_csv(SAMPLES / f"{name}.csv")
    return cells(table["origin"], table["development"], table["values"], np.nan, np.nan)


def cells(accident_year, year, paid, incurred, premium, insurer="Acacia", line="motor"):
    return pd.DataFrame(
        {
            "insurer": insurer,
            "quarter": 4 * year + 3,
            "line": line,
            "accident_year": accident_year,
            "age": year - accident_year + 1,
            "paid": paid,
            "incurred": incurred,
            "earned_premium": premium,
        }
    )


def regular(insurer, years=6, scale=1.0, line="motor"):
    """Each accident year costs 700 on a premium of 1,000, is booked so from the start, and is paid in four years."""
    accident_year, year = (np.array(each) + 2024 - years for each in np.triu_indices(years))
    paid = 700 * np.array([0.4, 0.7, 0.9, 1.0])[np.minimum(year - accident_year, 3)]
    return cells(accident_year, year, scale * paid, scale * 700, scale * 1000, insurer, line)


def as_filed(*triangles):
    """The long table that `load` reads."""
    table = pd.concat(triangles, ignore_index=True)
    return table.assign(period=table["quarter"].map(quarters.label)).drop(columns=["quarter", "age"])
