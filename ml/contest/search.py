"""Grid search that scores every count of trees from one fitted ensemble."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, ParameterGrid
from sklearn.pipeline import Pipeline

from ml.contest.learners import LEARNERS
from ml.parallel import Spread, spread

Folds = Sequence[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Search:
    parameters: dict[str, Any]
    error: float
    table: pd.DataFrame
    held_out: np.ndarray  # the winner's predictions, fold after fold


def five_folds(rows: int, seed: int) -> Folds:
    return list(KFold(5, shuffle=True, random_state=seed).split(np.arange(rows)))


def fit(learner: str, parameters: dict[str, Any], inputs: Any, target: np.ndarray, seed: int) -> Pipeline:
    # An epoch limit is a chosen parameter here, so reaching it is no news.
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        sklearn.config_context(skip_parameter_validation=True),
    ):
        return LEARNERS[learner].pipeline(parameters, seed).fit(inputs, target)


def _predict_folds(
    learner: str, candidates: list[dict[str, Any]], inputs: np.ndarray, target: np.ndarray, folds: Folds, seed: int
) -> np.ndarray:
    """Held-out predictions of candidates that differ only in their count of trees, largest last."""
    staged, parts = LEARNERS[learner].staged, []
    for train, test in folds:
        model = fit(learner, candidates[-1], inputs[train], target[train], seed)
        if staged is None:
            parts.append(model.predict(inputs[test])[None])
        else:
            counts = [candidate["n_estimators"] for candidate in candidates]
            parts.append(staged(model[-1], model[:-1].transform(inputs[test]), counts))
    return np.hstack(parts)


def search(
    inputs: np.ndarray,
    target: np.ndarray,
    folds: Folds,
    *,
    grid: Literal["published", "compact"],
    metric: Literal["rmse", "mae"],
    seed: int,
    run: Spread = spread,
) -> dict[str, Search]:
    """Each learner's best candidate by its mean error over the folds."""
    families = []
    for name, learner in LEARNERS.items():
        values = dict(getattr(learner, grid))
        counts = [{"n_estimators": count} for count in values.pop("n_estimators")] if learner.staged else [{}]
        families += [(name, [shared | count for count in counts]) for shared in ParameterGrid(values)]
    predictions = run(_predict_folds, [(*family, inputs, target, folds, seed) for family in families], "Grid search")

    actual = np.concatenate([target[test] for _, test in folds])
    edges = np.cumsum([len(test) for _, test in folds])[:-1]
    searches = {}
    for name in LEARNERS:
        own = [index for index, family in enumerate(families) if family[0] == name]
        candidates = [candidate for index in own for candidate in families[index][1]]
        held_out = np.vstack([predictions[index] for index in own])
        by_fold = np.split(held_out - actual, edges, axis=1)
        errors = np.mean(
            [np.sqrt((miss**2).mean(axis=1)) if metric == "rmse" else np.abs(miss).mean(axis=1) for miss in by_fold],
            axis=0,
        )
        best = int(np.nanargmin(errors))
        table = pd.DataFrame(candidates).astype(str).assign(**{metric: errors}).sort_values(metric, kind="stable")
        searches[name] = Search(candidates[best], float(errors[best]), table, held_out[best])
    return searches
