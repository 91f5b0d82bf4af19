"""The committee's record: what changed, its overrides, its actions, and the register's marks."""

from typing import Any

from solvigil.report.changes import changes, expired
from solvigil.report.contents import PackContents
from solvigil.report.page import records
from solvigil.watchlist.wording import long_date

TITLE = "Record"


def context(contents: PackContents) -> dict[str, Any]:
    actions = contents.tables["actions"]
    return {
        "changes": changes(contents.insurers),
        "in_force": [row for row in contents.insurers if row["override_status"]],
        "expired": expired(contents),
        "actions": records(actions[actions["state"] != "done"]),
        "done": int((actions["state"] == "done").sum()),
        "review_day": long_date(contents.plan.review_day),
        "marked": [row for row in contents.insurers if row["condition"]],
    }
