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
        fused, grouped = contents.outcomes["fusion"].work, contents.outcomes["peer_groups"].work
        for heading, rows in by_sector(table.merge(trading)):
            sector = rows["sector"].iloc[0]
            sectors.append((heading, records(rows), fused[sector].notes | grouped[sector].notes))
    return {"sectors": sectors, "outcome": contents.outcomes["peer_groups"]}
