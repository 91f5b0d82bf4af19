"""The solvency paper's recipe: the ratio from the same period's ratios, tested on the last twelve months."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ml import NotEnoughData
from ml.contest.learners import LEARNERS
from ml.contest.search import Search, fit, five_folds, search
from ml.contest.selection import varying
from ml.parallel import spread

MIN_TRAINING_ROWS = 20


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    test: pd.DataFrame
    ratios: list[str]


@dataclass(frozen=True)
class Fitted:
    learner: str
    features: str
    pipeline: Pipeline
    search: Search
    predicted: np.ndarray  # test rows, in percent
    scores: pd.DataFrame
    curve: pd.DataFrame


def multiple(rows: pd.DataFrame) -> np.ndarray:
    """The paper's target: 1.0 is 100%."""
    return rows["solvency_ratio"].to_numpy() / 100


def split(panel: pd.DataFrame, ratios: Sequence[str], as_of: int) -> Split:
    """`panel` has insurer, quarter, solvency_ratio and a column for each ratio."""
    rows = panel.dropna(subset="solvency_ratio")
    train, test = rows[rows["quarter"] <= as_of - 4], rows[rows["quarter"].between(as_of - 3, as_of)]
    if len(train) < MIN_TRAINING_ROWS or test.empty:
        raise NotEnoughData(
            f"the models need {MIN_TRAINING_ROWS} solvency ratios from before the last twelve months and one from "
            f"within them; there are {len(train)} and {len(test)}"
        )
    if train["solvency_ratio"].nunique() == 1:
        raise NotEnoughData("the solvency ratio is constant, so there is nothing to learn")
    usable = varying(train, ratios)
    if not usable:
        raise NotEnoughData("each of the 22 ratios is absent or constant")
    return Split(train, test, usable)


def fit_all(data: Split, chosen: list[str], stage: Callable[[np.ndarray], np.ndarray], seed: int) -> list[Fitted]:
    """Search each learner once on all ratios, then fit it on all ratios and on Boruta's."""
    inputs = data.train[data.ratios]
    filled = np.ascontiguousarray(inputs.fillna(inputs.median()))
    searches = search(
        filled, multiple(data.train), five_folds(len(filled), seed), grid="published", metric="rmse", seed=seed
    )
    feature_sets = {"all": data.ratios} | ({"boruta": chosen} if chosen else {})
    jobs = [
        (learner, features, columns, found, data, stage, seed)
        for learner, found in searches.items()
        for features, columns in feature_sets.items()
    ]
    return spread(_fit_one, jobs, "Final fits")


def _fit_one(
    learner: str,
    features: str,
    columns: list[str],
    found: Search,
    data: Split,
    stage: Callable[[np.ndarray], np.ndarray],
    seed: int,
) -> Fitted:
    pipeline = fit(learner, found.parameters, data.train[columns], multiple(data.train), seed)
    scores = [("validation", "rmse", found.error)] if features == "all" else []
    commonest = np.bincount(stage(100 * multiple(data.train))).argmax()
    for name, rows in {"train": data.train, "test": data.test}.items():
        actual, predicted = multiple(rows), pipeline.predict(rows[columns]).astype(float)
        stages, guessed = stage(100 * actual), stage(100 * predicted)
        metrics = {
            "mse": np.mean((predicted - actual) ** 2),
            "rmse": _rmse(predicted, actual),
            "mae": np.mean(np.abs(predicted - actual)),
            "stage_accuracy": 100 * np.mean(guessed == stages),
            "commonest_stage_accuracy": 100 * np.mean(stages == commonest),
            "adequacy_accuracy": 100 * np.mean((guessed == 1) == (stages == 1)),
            "commonest_adequacy_accuracy": 100 * np.mean((stages == 1) == (commonest == 1)),
        }
        scores += [(name, metric, float(value)) for metric, value in metrics.items()]
    table = pd.DataFrame(scores, columns=["split", "metric", "value"]).assign(model=learner, features=features)
    curve = _curve(learner, pipeline, found, columns, data, seed)
    return Fitted(learner, features, pipeline, found, 100 * predicted, table, curve)


def _rmse(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean((predicted - actual) ** 2, axis=-1))


def _curve(learner: str, pipeline: Pipeline, found: Search, columns: list[str], data: Split, seed: int) -> pd.DataFrame:
    """Train and test RMSE as the model grows: by trees, by epochs or by depth."""
    model, staged, splits = pipeline[-1], LEARNERS[learner].staged, {"train": data.train, "test": data.test}
    if staged:
        unit, sizes = "trees", np.unique(np.linspace(1, model.n_estimators, 20).astype(int)).tolist()
        paths = {name: staged(model, pipeline[:-1].transform(rows[columns]), sizes) for name, rows in splits.items()}
    else:
        unit, sizes, smaller = "fits", [1], [pipeline]
        if growth := LEARNERS[learner].growth:
            unit, sizes = growth.unit, np.unique(np.geomspace(1, growth.size(model), 8).round().astype(int)).tolist()
            inputs, target = data.train[columns], multiple(data.train)
            smaller = [fit(learner, found.parameters | {growth.parameter: n}, inputs, target, seed) for n in sizes]
        paths = {name: np.array([each.predict(rows[columns]) for each in smaller]) for name, rows in splits.items()}
    errors = {name: _rmse(paths[name], multiple(rows)) for name, rows in splits.items()}
    return pd.DataFrame({"model": learner, "unit": unit, "size": sizes, **errors})
