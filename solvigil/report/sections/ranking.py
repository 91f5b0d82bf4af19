"""Every insurer, to sort and search."""

from typing import Any

from solvigil.report.contents import PackContents
from solvigil.returns.decisions import STATUSES

TITLE = "Ranking"


def context(contents: PackContents) -> dict[str, Any]:
    return {"statuses": STATUSES}
