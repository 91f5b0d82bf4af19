"""The first page: who needs action and why, what is new, and every decision sought."""

from collections import defaultdict
from typing import Any

import numpy as np

from solvigil.report.changes import changes, expired
from solvigil.report.contents import PackContents
from solvigil.report.names import Row
from solvigil.report.page import chance, money
from solvigil.returns.decisions import STATUSES
from solvigil.returns.register import STATUTORY_MANAGEMENT
from solvigil.watchlist.ranking import LISTED
from solvigil.watchlist.reasons import RULE_NAMES
from solvigil.watchlist.wording import count, percent, period

TITLE = "Decisions"


def _proposal(row: Row, standing: Row, contents: PackContents) -> str:
    regime = contents.plan.regime
    if row["decided_status"] != row["status"]:
        return "As the committee has decided."
    if row["condition"] == STATUTORY_MANAGEMENT:
        return "Take the statutory manager's report."
    if row["status"] == "act":
        is_short = row["solvency_ratio"] is not None and row["solvency_ratio"] < regime.minimum
        ratio = row["solvency_ratio"] if is_short else -np.inf
        rung = regime.ladder[regime.stage(np.float64(ratio)) - 1]
        return rung.action if rung.action and row["rule"] != "likely_breach" else "Require a capital plan."
    if row["status"] == "silent":
        return "Find out whether each still trades."
    if standing["returns_overdue"]:
        return "Demand the overdue returns."
    if standing["is_quarantined"] or standing["impossible_returns"]:
        return "Require corrected returns."
    return "Keep on the watchlist." if row["previous_decided_status"] in LISTED else "Add to the watchlist."


def _why(row: Row, standing: Row, contents: PackContents) -> str:
    """The rule that listed it, with its one telling figure."""
    plan, rule = contents.plan, row["rule"]
    is_breach = rule in ("under_minimum", "no_equity")
    when = standing["breach_quarter"] if is_breach else standing["capital_quarter"]
    dated = f" in {period(when)}" if when and when < plan.as_of else ""
    if is_breach and standing["no_equity"]:
        said = f"Equity {money(standing['equity'], plan.currency)}{dated}"
    elif rule in ("under_minimum", "under_watch_level") and row["solvency_ratio"] is not None:
        limit = plan.regime.minimum if is_breach else plan.regime.watch
        said = f"Solvency {percent(row['solvency_ratio'], limit)}{dated}, under {limit:g}%"
    elif rule == "likely_breach":
        said = f"Chance of a breach {chance(row['breach_probability'])}"
    elif rule == "failed_tests":
        said = f"Fails {count(row['tests_failed'], 'absolute test')}"
    elif rule == "worst_scores":
        alarming = [each["pillar"] for each in contents.rows("signals", row) if each["is_alarming"]]
        said = f"Scores badly on {', '.join(dict.fromkeys(alarming))}" if alarming else "Among the worst scores"
    elif rule in ("overdue", "silent") and standing["returns_overdue"]:
        return f"No return since {period(standing['last_return'])}" if standing["last_return"] else "No figures on file"
    else:
        said = RULE_NAMES[rule].capitalize() if rule else ""
    return f"{said}; return overdue" if said and standing["returns_overdue"] else said


def context(contents: PackContents) -> dict[str, Any]:
    groups = defaultdict(list)
    for row in sorted(contents.insurers, key=lambda row: -(row["shortfall"] or 0)):
        if row["decided_status"] in LISTED or row["status"] in LISTED:
            standing = contents.rows("standing_now", row)[0]
            heading = row["decided_status"], _proposal(row, standing, contents)
            groups[heading].append({**row, "why": _why(row, standing, contents)})
    # An override leads its status.
    order = sorted(groups, key=lambda heading: (STATUSES.index(heading[0]), groups[heading][0]["status"] == heading[0]))
    in_need = contents.watchlist[contents.watchlist["decided_status"] == "act"]
    return {
        "groups": [(*heading, groups[heading]) for heading in order],
        "shortfall": in_need["shortfall"].sum(),
        "is_shortfall_whole": in_need["shortfall"].notna().all(),
        "overridden": [row for row in contents.insurers if row["decided_status"] != row["status"]],
        "changes": changes(contents.insurers),
        "expired": len(expired(contents)),
        "overdue_actions": int((contents.tables["actions"]["state"] == "overdue").sum()),
    }
