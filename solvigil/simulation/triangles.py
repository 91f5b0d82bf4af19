"""Simulated claims triangles, whose reserves add up to the provision in each insurer's returns."""

import numpy as np
import pandas as pd

from solvigil.config.quarters import label

ACCIDENT_YEARS = 10
EARLIER_QUARTERS = 16  # whose claims are still being paid when the returns begin
CASE_SHARE = 0.6  # of what is truly outstanding


def _triangle(books: pd.DataFrame, year_end: int, random: np.random.Generator) -> pd.DataFrame:
    """`books` has one insurer's quarters, with the claims that it truly incurred and the share that it settles."""
    first, last = books.index.min(), books.index.max()
    books = books[["true_claims", "settled", "net_earned_premium", "net_claims_provision"]]
    flows = books.reindex(range(first - EARLIER_QUARTERS, last + 1)).bfill()
    valuations = [quarter for quarter in books.index if quarter % 4 == year_end]
    pairs = flows.reset_index(names="occurred").merge(pd.DataFrame({"quarter": valuations}, dtype=int), how="cross")
    pairs = pairs[pairs["occurred"] <= pairs["quarter"]].assign(
        accident_year=lambda table: (table["occurred"] + 3 - year_end) // 4,
        unpaid=lambda table: (
            table["true_claims"] * (1 - table["settled"]) ** (table["quarter"] - table["occurred"] + 1)
        ),
    )
    sums = pairs.groupby(["accident_year", "quarter"])[["true_claims", "unpaid", "net_earned_premium"]].sum()
    cells = sums.reset_index().query(f"quarter // 4 - accident_year < {ACCIDENT_YEARS}")

    # What is still open after the first year costs more or less than was thought, and some insurers always err one way.
    years = cells["accident_year"].unique()
    surprises = np.exp(random.normal(random.normal(0, 0.05), 0.07, len(years)))
    surprise = cells["accident_year"].map(dict(zip(years, surprises, strict=True)))
    at_first = cells.groupby("accident_year")["unpaid"].transform("first")
    paid = cells["true_claims"] - at_first + surprise * (at_first - cells["unpaid"])
    share = cells["unpaid"] / cells.groupby("quarter")["unpaid"].transform("sum")
    reserve = share * cells["quarter"].map(books["net_claims_provision"])
    ibnr = (reserve - CASE_SHARE * surprise * cells["unpaid"]).clip(lower=0)
    amounts = {"paid": paid, "incurred": paid + reserve, "ibnr": ibnr, "earned_premium": cells["net_earned_premium"]}
    return cells[["quarter", "accident_year"]].join(pd.DataFrame(amounts).round().astype(int))


def claims_triangles(
    books: pd.DataFrame, lines: dict[str, str], year_ends: dict[str, int], random: np.random.Generator
) -> pd.DataFrame:
    """A valuation at each insurer's year ends, from each quarter's own flows."""
    parts = [
        _triangle(own.set_index("quarter"), (year_ends[str(name)] - 1) // 3, random).assign(insurer=name)
        for name, own in books.groupby("insurer")
    ]
    table = pd.concat(parts, ignore_index=True)
    keys = {"insurer": table.pop("insurer"), "period": table.pop("quarter").map(label)}
    return pd.DataFrame(keys | {"line": keys["insurer"].map(lines)}).join(table)
