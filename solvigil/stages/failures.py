"""Each insurer's chance of failing within two years, learned from the failures known by this quarter."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ml import NotEnoughData
from ml.contest.rolling import Task, YearFit, year_end
from ml.failures import forecast
from ml.failures.outcomes import follow_up
from ml.parallel import Spread
from ml.solvency.history import LEADING_RATIOS
from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.returns.decisions import Event
from solvigil.stages.outcome import Outcome
from solvigil.watchlist.events import describe, match
from solvigil.watchlist.evidence import Evidence
from solvigil.watchlist.scoring import assess
from solvigil.watchlist.signals import PILLARS

RATIOS = ["solvency_ratio", "equity_to_assets", *LEADING_RATIOS, *definitions.SOLVENCY_INPUTS]


@dataclass(frozen=True)
class Challengers:
    rows: pd.DataFrame
    fits: dict[int, YearFit]


def _task(plan: Plan) -> Task:
    inputs = ["returns_overdue", *(f"{pillar}_points" for pillar in PILLARS), *RATIOS]
    return forecast.task(inputs, plan.settings.forecast.boruta_iterations, plan.seed)


def select(evidence: Evidence, events: Sequence[Event], plan: Plan, spread: Spread) -> Outcome:
    """The history to learn from, and the learners fitted on it. Past scores had no forecast, so none is used."""
    known = [event for event in events if event.quarter <= plan.as_of]
    befell, strangers = match(known, evidence.lineage, plan.register)
    outcome = Outcome(remarks=[f"The event for '{name}' matches no insurer, so it is left out." for name in strangers])
    try:
        if befell.empty or evidence.standing.empty:
            raise NotEnoughData(f"events.csv lists no failure in this market up to {plan.period}")
        assessed = assess(evidence, plan.regime, plan.settings.watchlist).table
        rows = follow_up(describe(assessed, evidence.panel, RATIOS), befell, plan.as_of)
        fits = forecast.fit_years(rows, plan.as_of, _task(plan), spread)
    except NotEnoughData as reason:
        outcome.skipped = str(reason)
        return outcome
    outcome.work = Challengers(rows, fits)
    if fit := fits.get(year_end(plan.as_of)):
        outcome.tables["failure_selection"] = fit.selection
    return outcome


def predict(selection: Outcome, plan: Plan) -> Outcome:
    """It repeats the selection's table and remarks, so that one outcome holds all that is published."""
    if selection.skipped:
        return selection
    challengers: Challengers = selection.work
    found = forecast.estimate(challengers.rows, plan.as_of, _task(plan), challengers.fits)
    notes = {"champion": found.champion.model, "features": found.champion.features, "failures": found.failures}
    return Outcome(found, selection.tables | {"failure_models": found.scores}, notes, [found.note, *selection.remarks])
