"""The peer groups, their paths, and who moved between them."""

from typing import Any

from solvigil.report.contents import PackContents, by_sector
from solvigil.report.page import records

TITLE = "Peers"


def context(contents: PackContents) -> dict[str, Any]:
    table = contents.table("groups")
    sectors = [] if table is None else [(sector, records(rows)) for sector, rows in by_sector(table)]
    return {"sectors": sectors, "outcome": contents.outcomes["peer_groups"]}
