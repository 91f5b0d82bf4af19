"""Learners refitted at each year end, and judged against a baseline on what they then forecast.

Rows have an `insurer`, the `quarter` of their inputs, and the `target` quarter from which their outcome is known.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ml.contest.noise import beats
from ml.contest.search import Search, fit, search
from ml.contest.selection import confirmed, select_binned, varying
from ml.parallel import Spread, in_turn

MIN_TRAINING_ROWS, MIN_VALIDATION_ROWS = 60, 20
MIN_TRAINING_EVENTS = 5
MAX_ROWS = 4_000


class Candidate(NamedTuple):
    model: str
    features: str


BASE_RATE = Candidate("base_rate", "none")


@dataclass(frozen=True)
class Task:
    """A size is judged by absolute error. A yes or no is learned as 1 or 0, and judged by the Brier score."""

    outcome: str
    inputs: Sequence[str]
    is_yes_no: bool
    boruta_iterations: int
    seed: int
    across_years: float | None = None  # the significance asked of the gain across years, if not the usual one

    def known_at(self, rows: pd.DataFrame, quarter: int) -> pd.DataFrame:
        return rows[(rows["target"] <= quarter) & rows[self.outcome].notna()]

    def losses(self, predicted: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        miss = predicted - rows[self.outcome].to_numpy(float)
        return miss**2 if self.is_yes_no else np.abs(miss)


@dataclass(frozen=True)
class YearFit:
    """Everything fitted at one year end, from the outcomes known by then."""

    selection: pd.DataFrame
    searches: dict[str, Search]
    learners: dict[Candidate, Pipeline]


@dataclass(frozen=True)
class Verdict:
    winner: Candidate | None  # none where the baseline stands
    forecasts: dict[Candidate, np.ndarray]  # of the record's rows, as made at the time
    losses: dict[Candidate, float]


def year_end(quarter: Any) -> Any:
    """The latest fourth quarter up to this one, or to each of these. Quarters count as 4 * year + 0..3."""
    return quarter - (quarter + 1) % 4


def sample(rows: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    """At most `most` rows, in their order, so that a large market's fits take bounded time."""
    return rows if len(rows) <= most else rows.sample(most, random_state=seed).sort_index()


def predict(learner: Pipeline, rows: pd.DataFrame, is_yes_no: bool = False) -> np.ndarray:
    predicted = learner.predict(rows.reindex(columns=learner.feature_names_in_).astype(float)).astype(float)
    return predicted.clip(0, 1) if is_yes_no else predicted


def fit_years(rows: pd.DataFrame, task: Task, years: Iterable[int], run: Spread) -> dict[int, YearFit]:
    """A fit for each of these year ends whose history can both train and validate."""
    jobs = {int(year): job for year in sorted(set(years)) if (job := _job(rows, task, year))}
    return dict(zip(jobs, run(fit_year, list(jobs.values()), "Yearly fits"), strict=True))


def _job(rows: pd.DataFrame, task: Task, year: int) -> tuple[Any, ...] | None:
    """Plain arrays, so that the same history gives the same job in whichever later quarter it is asked for."""
    known = sample(task.known_at(rows, year), MAX_ROWS, task.seed)
    outcome, is_recent = np.array(known[task.outcome], float), np.array(known["target"] > year - 4)
    inputs = varying(known, task.inputs)
    if (~is_recent).sum() < MIN_TRAINING_ROWS or is_recent.sum() < MIN_VALIDATION_ROWS:
        return None
    if not inputs or np.ptp(outcome) == 0 or (task.is_yes_no and outcome[~is_recent].sum() < MIN_TRAINING_EVENTS):
        return None
    values = np.array(known[inputs], float, order="C")
    return values, outcome, is_recent, inputs, task.is_yes_no, task.boruta_iterations, task.seed


def fit_year(
    values: np.ndarray,
    outcome: np.ndarray,
    is_recent: np.ndarray,
    inputs: list[str],
    is_yes_no: bool,
    iterations: int,
    seed: int,
) -> YearFit:
    """Select inputs, search each learner on the latest year of outcomes, and refit it with and without Boruta."""
    if not is_yes_no:
        # A size is judged by absolute error, so a few collapses must not steer a squared loss.
        outcome = outcome.clip(*np.quantile(outcome, [0.1, 0.9]))
    selection = select_binned(values, outcome, inputs, iterations, seed)
    folds = [(np.flatnonzero(~is_recent), np.flatnonzero(is_recent))]
    searches = search(
        values, outcome, folds, grid="compact", metric="rmse" if is_yes_no else "mae", seed=seed, run=in_turn
    )
    table = pd.DataFrame(values, columns=inputs)
    learners = {
        Candidate(learner, features): fit(learner, found.parameters, table[columns], outcome, seed)
        for learner, found in searches.items()
        for features, columns in {"all": inputs, "boruta": confirmed(selection)}.items()
        if columns
    }
    return YearFit(selection, searches, learners)


def judge(
    record: pd.DataFrame, baseline: np.ndarray, task: Task, fits: dict[int, YearFit], counts: np.ndarray | None = None
) -> Verdict:
    """Which of the latest fit's candidates, if any, beat the baseline's forecasts of `record` by more than noise.

    Each row is forecast by the fit of its own year. A candidate that was not fitted then forecasts as the baseline.
    Only the rows that `counts` picks are judged on.
    """
    counts = np.ones(len(record), bool) if counts is None else counts
    years = year_end(record["quarter"]).to_numpy()
    forecasts = {candidate: np.array(baseline, float) for candidate in fits[max(fits)].learners}
    for year in fits.keys() & set(years):
        rows = record[years == year]
        for candidate in forecasts.keys() & fits[year].learners.keys():
            forecasts[candidate][years == year] = predict(fits[year].learners[candidate], rows, task.is_yes_no)
    losses = {candidate: task.losses(predicted, record)[counts] for candidate, predicted in forecasts.items()}
    to_beat, judged = task.losses(baseline, record)[counts], record[counts]
    winners = [
        each for each in losses if beats(losses[each], to_beat, judged, len(losses), across_years=task.across_years)
    ]
    means = {candidate: float(loss.mean()) for candidate, loss in losses.items()}
    return Verdict(min(winners, key=lambda each: means[each], default=None), forecasts, means)
