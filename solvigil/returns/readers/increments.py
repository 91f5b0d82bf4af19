"""Telling incremental triangles from cumulative ones, and adding them up."""

import pandas as pd

from solvigil import UserError
from solvigil.returns.options import TRIANGLE_FORMS, Question
from solvigil.returns.readers.batch import Batch

_ACCIDENT_YEAR = ["insurer", "line", "accident_year"]
# A running total seldom falls by a fifth. Each year's own claims mostly do.
_STEEP_FALL, _MOST_FALLS = 0.8, 0.3


def _looks_incremental(cells: pd.DataFrame) -> bool:
    before = cells.groupby(_ACCIDENT_YEAR)["value"].shift()
    steps = cells["value"] / before.where(before > 0)
    return bool((steps.dropna() < _STEEP_FALL).mean() > _MOST_FALLS)


def cumulative(cells: pd.DataFrame, measure: str, said: str, answered: str, batch: Batch) -> pd.DataFrame:
    """One measure's cells. What the file has `said` of them comes before what the user `answered` for all."""
    cells = cells.sort_values([*_ACCIDENT_YEAR, "month"], kind="stable")
    form = said or answered
    if measure == "earned_premium" or cells.empty:
        return cells
    if not form and measure != "ibnr" and _looks_incremental(cells):
        raise Question(
            f"The {measure} claims of {cells['insurer'].iloc[0]} look like each year's own, not running totals. Say "
            "which they are with --triangles incremental or --triangles cumulative, or in a title over the triangle.",
            option="triangles",
            choices=TRIANGLE_FORMS,
        )
    if form != "incremental":
        return cells

    years = cells.groupby(_ACCIDENT_YEAR)
    gaps = years["month"].diff().fillna(cells["month"] - 12 * cells["accident_year"])
    # An accident year that is named by its start is first valued in the year after.
    if (late := cells[(years.cumcount() == 0) & (gaps > 20)]).size:
        first = late.iloc[0]
        raise UserError(
            f"The incremental {measure} claims of {first['insurer']} for {first['accident_year']} start in "
            f"{first['month'] // 12}, so they cannot be added up. Give every year from the first, or running totals."
        )
    batch.list_under("incremental triangles added up", [measure])
    # After a missing year every running total is unknown.
    amounts = cells["value"].mask((years.cumcount() > 0) & (gaps > 12))
    totals = amounts.groupby([cells[key] for key in _ACCIDENT_YEAR]).cumsum(skipna=False) + 0.0
    sources = years["cell"].transform(lambda own: (own + "+").astype(object).cumsum()).str.rstrip("+")
    return cells.assign(value=totals, cell=sources)
