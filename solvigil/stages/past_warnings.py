"""Past watchlists, each from what was known in its quarter, scored against the events that followed."""

from collections.abc import Sequence

import pandas as pd
from tqdm import tqdm

from ml.failures import lead_times, rankings, validation
from ml.failures.outcomes import HORIZON, follow_up, yearly
from solvigil import UserError
from solvigil.config import quarters
from solvigil.returns.decisions import Event
from solvigil.stages import failures
from solvigil.stages.history import History
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.events import describe, match
from solvigil.watchlist.evidence import Evidence
from solvigil.watchlist.ranking import LISTED

VALIDATION_TABLES = ["failure_backtest", *validation.COLUMNS]
TABLES = ["lead_times", "warning_scores", *VALIDATION_TABLES]
COLUMNS = ["insurer", "origin", "status", "rank", "score", "looked_sound", "failure_probability", "failed"]


def replay(history: History, start: int, events: Sequence[Event]) -> Outcome:
    plan, now = history.plan, history.evidence(history.plan.as_of)
    befell, strangers = match(events, now.lineage, plan.register)
    if strangers:
        # An insurer may have entered the market after the quarter that is asked for.
        last = plan.at(max(plan.market.calendar))
        _, strangers = match(events, history.tables(last.as_of)["int_lineage"], last.register)
    if strangers:
        raise UserError(
            f"The events file names '{strangers[0]}', who has no returns here. Add the spelling to the register."
        )
    # Events often run on after the last return. The file is taken to be complete up to its latest one.
    known_to = max(plan.as_of, *(event.quarter for event in events))
    rows = follow_up(_lists(history, now, start), befell, known_to)
    ranked = rankings.rank(rows)
    warnings = lead_times.warnings(rows, ranked, befell)
    tables = {"lead_times": _by_event(befell, warnings), "warning_scores": lead_times.summary(rows, ranked, warnings)}
    outcome = Outcome(tables=tables, notes={"known_to": quarters.label(known_to), "missing": {}})
    if unjudged := len(befell) - warnings.index.nunique():
        outcome.remarks.append(
            f"Lead times leave out {unjudged} of {len(befell)} events, which had no watchlist in the year before them."
        )

    scored = yearly(rows[rows["failed"].notna()])
    if scored.empty:
        reason = f"no watchlist is yet {HORIZON} quarters older than {quarters.label(known_to)}"
        outcome.notes["missing"] = dict.fromkeys(VALIDATION_TABLES, reason)
        outcome.remarks.append(f"It is too early to score the rankings: {reason}.")
        return outcome
    scored = scored.merge(_probabilities(history, now, scored["quarter"].unique().tolist(), events), how="left")
    outcome.tables |= validation.validate(scored, warnings, plan.seed)
    scored = scored.assign(origin=scored["quarter"].map(quarters.label), failed=scored["failed"].astype(bool))
    outcome.tables["failure_backtest"] = scored.sort_values(["quarter", "place"])[COLUMNS]
    return outcome


def _lists(history: History, now: Evidence, start: int) -> pd.DataFrame:
    replayed = [quarter for quarter in history.plan.calendar if quarter >= start]
    progress = tqdm(replayed, desc="Watchlists", unit="quarter", leave=False, disable=None)
    parts = [
        now.under_current_names(describe(listed, history.tables(quarter)["panel"], rankings.RATIOS))
        for quarter, listed in history.rankings(progress, with_forecasts=True).items()
    ]
    if not parts:
        raise UserError("No quarter from --from on has a watchlist to replay. Give an earlier one.")
    rows = pd.concat(parts).sort_values(["quarter", "place"]).drop_duplicates(["quarter", "insurer"])
    return rows.assign(is_listed=rows["status"].isin(LISTED))


def _probabilities(history: History, now: Evidence, origins: list[int], events: Sequence[Event]) -> pd.DataFrame:
    """What `run` would have stated at each origin, had the home held these events."""
    parts = [pd.DataFrame(columns=["insurer", "quarter", "failure_probability"])]
    for origin in tqdm(origins, desc="Failure probabilities", unit="year", leave=False, disable=None):
        then = history.plan.at(origin)
        selection = failures.select(history.evidence(origin), events, then, history.memo.spread)
        if not selection.skipped:
            stated = failures.predict(selection, then).work.probabilities
            parts.append(now.under_current_names(stated).assign(quarter=origin))
    stated = pd.concat(parts).astype({"insurer": "str", "quarter": int, "failure_probability": float})
    return stated.groupby(["insurer", "quarter"], as_index=False)["failure_probability"].max()


def _by_event(events: pd.DataFrame, warnings: pd.DataFrame) -> pd.DataFrame:
    own = warnings[warnings["ranking"] == "watchlist"]
    table = events[["insurer", "event"]].assign(
        date=events["quarter"].map(quarters.label),
        is_judged=events.index.isin(own.index),
        first_flagged=own["first_listed"].dropna().astype(int).map(quarters.label).astype("str"),
        quarters_ahead=own["quarters_ahead"].astype("Int64"),
    )
    for ranking, rival in warnings[warnings["ranking"] != "watchlist"].groupby("ranking", sort=False):
        table[f"{ranking}_quarters_ahead"] = rival["quarters_ahead"].astype("Int64")
        table[f"{ranking}_position"] = 100 * rival["position"]
    return table
