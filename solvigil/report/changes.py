"""What is new since the last pack."""

from typing import Any

from solvigil.report.contents import PackContents
from solvigil.report.names import Row
from solvigil.report.page import records
from solvigil.watchlist.ranking import LISTED
from solvigil.watchlist.wording import period


def changes(rows: list[Row]) -> dict[str, list[Row]]:
    """The moves in decided status that a committee asks about, the gravest first."""
    found: dict[str, list[Row]] = {
        move: [] for move in ("Now need action", "Joined the list", "Now silent", "Eased", "Left the list", "Exited")
    }
    for row in rows:
        if move := _move(row["previous_decided_status"], row["decided_status"]):
            found[move].append(row)
    return {move: moved for move, moved in found.items() if moved}


def _move(before: str | None, now: str) -> str | None:
    if now == before:
        return None
    if now == "act":
        return "Now need action"
    if now == "exited":
        return "Exited"
    if before not in LISTED:
        return "Joined the list" if now in LISTED else None
    if now not in LISTED:
        return "Left the list"
    return "Now silent" if now == "silent" else "Eased"


def expired(contents: PackContents) -> list[dict[str, Any]]:
    """Overrides that ended in the last year, or since the last pack if that is longer, with none in their place."""
    plan, overrides, watchlist = contents.plan, contents.tables["overrides"], contents.watchlist
    since = min(period(plan.as_of - 4), contents.notes["watchlist"]["previous"] or plan.period)
    ended = overrides[(since <= overrides["expires"]) & (overrides["expires"] < plan.period)]
    ended = ended[ended["insurer"].isin(watchlist.loc[watchlist["override_status"].isna(), "insurer"])]
    return records(ended.sort_values("expires", kind="stable").drop_duplicates("insurer", keep="last"))
