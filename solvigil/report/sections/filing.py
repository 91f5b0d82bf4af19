"""Who has filed, and the gravest queries on what they filed."""

from typing import Any

from solvigil.report.contents import PackContents
from solvigil.report.page import records

TITLE = "Filing"
MOST_QUERIES, MOST_DECISIONS = 12, 15


def context(contents: PackContents) -> dict[str, Any]:
    filings, queries = contents.tables["filings"], contents.tables["queries"]
    current = filings[filings["exit"].isna()]
    is_overdue = current["returns_overdue"] > 0
    unanswered = contents.tables["open_queries"]
    decided = queries[queries["rule"] == "analyst_decision"].sort_values("period", kind="stable")
    return {
        "filed": int((~is_overdue & ~current["is_awaited"]).sum()),
        "awaited": records(current[~is_overdue & current["is_awaited"]]),
        "overdue": records(current[is_overdue].sort_values("returns_overdue", kind="stable")),
        "quarantined": records(current[current["is_quarantined"]]),
        "query_counts": unanswered["rule"].value_counts().to_dict(),
        "queries": records(unanswered[~unanswered["is_missing_return"]].head(MOST_QUERIES)),
        "decided": records(decided.assign(insurer=decided["current_name"]).tail(MOST_DECISIONS)),
        "decisions": len(decided),
    }
