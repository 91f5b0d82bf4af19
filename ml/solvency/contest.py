"""One year's field of candidates, and the test that a candidate must pass to displace "no change"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.pipeline import Pipeline

from ml.solvency import history
from ml.solvency.distribution import ChangeDistribution, fit_distribution
from ml.solvency.search import Search, fit, search
from ml.solvency.selection import binned_forest, confirmed, select, varying

MIN_TRAINING_ROWS, MIN_VALIDATION_ROWS, MIN_INSURERS = 60, 20, 10
MAX_LEARNER_ROWS, MAX_FOREST_ROWS = 4_000, 12_000
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Field:
    """Everything fitted at one year end, from outcomes known by then."""

    inputs: list[str]
    selection: pd.DataFrame
    searches: dict[str, Search]
    learners: dict[tuple[str, str], Pipeline]  # by learner and feature set
    distribution: ChangeDistribution

    def change(self, candidate: tuple[str, str], rows: pd.DataFrame) -> np.ndarray:
        pipeline = self.learners[candidate]
        return pipeline.predict(rows[list(pipeline.feature_names_in_)]).astype(float)


def year_end(quarter: Any) -> Any:
    """The latest fourth quarter up to this one, or to each of these. Quarters count as 4 * year + 0..3."""
    return quarter - (quarter + 1) % 4


def in_turn(function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
    """For work inside a job that is itself one of several running side by side."""
    return [function(*job) for job in jobs]


def forest_job(rows: pd.DataFrame, names: Sequence[str], quarter: int, seed: int) -> tuple[list[str], tuple[Any, ...]]:
    """The usable inputs at a quarter, and the arguments that fit its distribution."""
    known = history.sample(history.known_at(rows, quarter), MAX_FOREST_ROWS, seed)
    inputs = varying(known, names)
    return inputs, (np.ascontiguousarray(known[inputs].to_numpy(float)), known["change"].to_numpy().copy(), seed)


def field_job(
    rows: pd.DataFrame, names: Sequence[str], quarter: int, iterations: int, seed: int
) -> tuple[Any, ...] | None:
    """The arguments of `fit_field`, or None where the history cannot both train and validate."""
    known = history.sample(history.known_at(rows, quarter), MAX_FOREST_ROWS, seed)
    recent = (known["target"] > quarter - 4).to_numpy()
    if (~recent).sum() < MIN_TRAINING_ROWS or recent.sum() < MIN_VALIDATION_ROWS or known["change"].nunique() == 1:
        return None
    inputs, arguments = forest_job(rows, names, quarter, seed)
    return (*arguments, recent, "\n".join(inputs), iterations) if inputs else None


def fit_field(
    values: np.ndarray, change: np.ndarray, seed: int, recent: np.ndarray, names: str, iterations: int
) -> Field:
    """Select, search on the latest year of outcomes, and refit."""
    inputs = names.split("\n")
    kept = np.sort(np.random.default_rng(seed).permutation(len(change))[:MAX_LEARNER_ROWS])
    table = pd.DataFrame(values[kept], columns=inputs)
    # The forecast is judged by absolute error, so a few collapses must not steer a squared loss.
    tamed = change[kept].clip(*np.quantile(change, [0.1, 0.9]))
    usable = varying(table, inputs)
    selection = select(table[usable].to_numpy(), tamed, usable, iterations, seed, binned_forest)
    folds = [(np.flatnonzero(~recent[kept]), np.flatnonzero(recent[kept]))]
    searches = search(table.to_numpy(), tamed, folds, grid="compact", metric="mae", seed=seed, run=in_turn)
    learners = {
        (learner, features): fit(learner, found.parameters, table[columns], tamed, seed)
        for learner, found in searches.items()
        for features, columns in {"all": inputs, "boruta": confirmed(selection)}.items()
        if columns
    }
    return Field(inputs, selection, searches, learners, fit_distribution(values, change, seed))


def beats(losses: np.ndarray, benchmark: np.ndarray, insurers: np.ndarray, rivals: int) -> bool:
    """Whether a loss is lower by more than noise. One insurer's quarters count as one witness."""
    gains = pd.Series(benchmark - losses).groupby(insurers).sum()
    if len(gains) < MIN_INSURERS:
        return False
    return bool(gains.mean() > stats.t.ppf(1 - SIGNIFICANCE / rivals, len(gains) - 1) * gains.sem())
