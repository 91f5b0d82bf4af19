"""What a quarter's edition holds, gathered from its stages."""

from collections.abc import Mapping
from typing import Any

from solvigil.plan import Plan
from solvigil.publication.editions import Edition
from solvigil.stages.outcome import Outcome

# For each stage that may be skipped: how the report says so, and the tables that are then absent.
_SKIPS = {
    "peer_groups": ("Peer groups were skipped", ["groups", "group_sweep"]),
    "selection": ("Boruta was skipped", ["selection"]),
    "forecasts": ("Solvency models were skipped", ["forecasts", "forecast_inputs", "scores"]),
    "reserve_warning": ("", ["reserve_models"]),
    "reserves": ("", ["reserves", "reserve_lines", "accident_years", "triangles"]),
    "failure_probabilities": ("Failure probabilities are empty", ["failure_selection", "failure_models"]),
    "watchlist": ("", ["watchlist", "reasons", "citations", "signals", "overrides", "actions", "exposures"]),
}


def remarks(outcomes: Mapping[str, Outcome]) -> list[str]:
    said = []
    for stage, (words, _) in _SKIPS.items():
        if words and stage in outcomes and outcomes[stage].skipped:
            said.append(f"{words}: {outcomes[stage].skipped}.")
    return list(dict.fromkeys(said + [remark for outcome in outcomes.values() for remark in outcome.remarks]))


def edition(
    plan: Plan, outcomes: Mapping[str, Outcome], reports: Mapping[str, bytes], marts: Mapping[str, Any]
) -> Edition:
    tables = dict(marts)
    skipped: dict[str, str] = {}
    for stage, outcome in outcomes.items():
        tables |= outcome.tables
        if outcome.skipped and stage in _SKIPS:
            skipped |= dict.fromkeys(_SKIPS[stage][1], outcome.skipped)
    statuses = outcomes["watchlist"].notes.get("statuses", {})
    return Edition(plan.method, plan.key, tables, reports, skipped, remarks(outcomes), statuses)
