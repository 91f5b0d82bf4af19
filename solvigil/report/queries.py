"""Which queries are still open, in the order in which they matter."""

import pandas as pd

from solvigil.config import quarters
from solvigil.plan import Plan


def open_queries(queries: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Undecided queries on the last year's returns, and those that stand until answered, under today's names."""
    is_recent = (queries["period"] > quarters.label(plan.as_of - 4)) | queries["stands_until_answered"]
    is_relevant = queries["line"].isin([plan.line, "total"]) | (plan.line == "total")
    # Expenses put under a class with no premium flatter every other class.
    is_relevant |= queries["rule"] == "expenses_without_premium"
    rows = queries[is_recent & is_relevant & queries["decision"].isna()]
    rows = rows.rename(columns={"insurer": "filer", "current_name": "insurer"})
    order = {"quarantined": False, "is_missing_return": False, "materiality": False, "period": False}
    return rows.sort_values(list(order), ascending=list(order.values()), na_position="first", kind="stable")
