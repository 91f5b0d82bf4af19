"""The insurers most likely to fall under the minimum, and to fail."""

from typing import Any

from solvigil.report.contents import PackContents
from solvigil.report.page import records

TITLE = "Forecasts"
MOST_ROWS = 10


def context(contents: PackContents) -> dict[str, Any]:
    table = contents.table("forecasts")
    if table is not None:
        table = table.sort_values(["breach_probability", "predicted"], ascending=[False, True]).head(MOST_ROWS)
    likeliest = contents.watchlist.dropna(subset="failure_probability").nlargest(MOST_ROWS, "failure_probability")
    return {"forecasts": records(table), "likeliest": records(likeliest), "outcome": contents.outcomes["forecasts"]}
