"""Simulated insurers that file otherwise than in full every quarter, as some do in every real market."""

import pandas as pd

from solvigil.returns.items import IS_FLOW

HABITS = ["yearly to June", "half-yearly", "balances at year end", "falls silent", "late"]
SILENT_QUARTERS = 6


def year_end_month(habit: str) -> int:
    return 6 if habit == "yearly to June" else 12


def as_filed(returns: pd.DataFrame, habits: dict[str, str]) -> pd.DataFrame:
    """Quarterly returns, less what each insurer's habit leaves out."""
    habit, quarter = returns["insurer"].map(habits), returns["quarter"]
    has_whole_year = quarter >= quarter.min() + 3
    is_unfiled = (
        (habit.eq("yearly to June") & ~((quarter % 4 == 1) & has_whole_year))
        | (habit.eq("half-yearly") & (quarter % 2 == 0))
        | (habit.eq("falls silent") & (quarter > quarter.max() - SILENT_QUARTERS))
        | (habit.eq("late") & (quarter == quarter.max()))
    )
    balances = [item for item in returns if IS_FLOW.get(str(item)) is False]
    filed = returns.copy()
    filed.loc[habit.eq("balances at year end") & (quarter % 4 != 3), balances] = None
    return filed[~is_unfiled].reset_index(drop=True)
