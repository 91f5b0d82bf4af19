"""What the review of reserves gives the watchlist: two signals, one rule, and the words for each."""

from typing import Any

import pandas as pd

from solvigil.watchlist.wording import money, period

SIGNALS = ["strengthening_probability", "reserve_deficiency"]
_AMOUNTS = ["booked", "estimate", "standard_error", "deficiency", "solvency_ratio_after"]


def beside_standing(reserves: pd.DataFrame | None, as_of: int) -> pd.DataFrame:
    """The columns that join this quarter's standing. The signals are in percent."""
    numbers = ["quarter", "strengthening_probability", *_AMOUNTS]
    table = (pd.DataFrame() if reserves is None else reserves).reindex(columns=["insurer", "booked_source", *numbers])
    table = table.astype({"insurer": "str", "booked_source": "str"} | dict.fromkeys(numbers, float))
    # Estimates are rough, so only what lies beyond their standard error counts.
    beyond = table["deficiency"] - table["standard_error"].fillna(0)
    return table[["insurer", *_AMOUNTS]].assign(
        quarter=as_of,
        reserves_quarter=table["quarter"],
        reserves_source=table["booked_source"].fillna(""),
        strengthening_probability=100 * table["strengthening_probability"],
        reserve_deficiency=100 * beyond / table["booked"].where(table["booked"] > 0),
    )


def would_breach(rows: pd.DataFrame, minimum: float) -> pd.Series:
    """A deficiency beyond its standard error, which would leave the insurer under the minimum or without equity."""
    is_clear = rows["deficiency"] > rows["standard_error"].fillna(0)
    return is_clear & ((rows["solvency_ratio_after"] < minimum) | (rows["deficiency"] >= rows["equity"]))


def deficiency_words(row: dict[str, Any], currency: str) -> str:
    deficiency, booked, estimate = (money(row[name], currency) for name in ("deficiency", "booked", "estimate"))
    return (
        f"Reserves look short by {deficiency}: {booked} booked in {period(row['reserves_quarter'])}, "
        f"against an estimate of {estimate}"
    )


def warning_words(row: dict[str, Any], currency: str) -> str:
    return (
        f"{min(row['strengthening_probability'], 99):.0f}% chance that its reserves of "
        f"{money(row['booked'], currency)} in {period(row['reserves_quarter'])} need over a tenth more within a year"
    )
