"""The peer groups, their paths, and who moved between them."""

from typing import Any

from solvigil.report.contents import PackContents, by_sector
from solvigil.report.names import key_columns
from solvigil.report.page import records

TITLE = "Peers"


def context(contents: PackContents) -> dict[str, Any]:
    table = contents.table("groups")
    sectors = []
    if table is not None:
        trading = contents.watchlist.loc[contents.watchlist["status"] != "exited", key_columns(table)]
        sectors = [(sector, records(rows)) for sector, rows in by_sector(table.merge(trading))]
    return {"sectors": sectors, "outcome": contents.outcomes["peer_groups"]}
