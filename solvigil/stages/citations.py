"""The filed figures behind each reason: their items, periods, values and cells."""

from pathlib import Path

import pandas as pd

from solvigil.home import database
from solvigil.returns.figures import PERIOD
from solvigil.returns.sectors import NAME
from solvigil.warehouse.outputs import frame

# A file may come back each quarter under one name, so a cell is known by its period too. A reason may cite the
# insurer's other business, so they meet on the name.
_CITED = f"""
    with cited as (select *, {NAME} as name, unnest(quarters) as quarter from reasons),
    figures as (select * exclude (insurer), {NAME} as name from {{}})
    select cited.insurer, cited.position, item, line, {PERIOD} as period, value, figures.source,
        filed_value, is_empty, filed_as
    from cited join figures using (name, quarter)
    where contains('; ' || cited.source || '; ', '; ' || figures.source || '; ')
    order by cited.insurer, cited.position, quarter desc, item, line, figures.source
"""


def cited_figures(reasons: pd.DataFrame, figures: Path) -> pd.DataFrame:
    """`value` is the figure as used, which differs from `filed_value` only where an analyst decided so."""
    with database.cursor() as connection:
        connection.register("reasons", reasons)
        return frame(connection.sql(_CITED.format(database.parquet(figures))))
