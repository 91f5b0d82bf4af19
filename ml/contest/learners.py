"""The five learners and their grids. A new learner is one entry in `LEARNERS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

Grid = dict[str, list[Any]]
Staged = Callable[[Any, np.ndarray, Sequence[int]], np.ndarray]


def _forest_stages(model: Any, inputs: np.ndarray, counts: Sequence[int]) -> np.ndarray:
    narrow = np.ascontiguousarray(inputs, dtype=np.float32)
    totals = np.cumsum([tree.predict(narrow, check_input=False) for tree in model.estimators_], axis=0)
    return np.array([totals[count - 1] / count for count in counts])


def _boosting_stages(model: Any, inputs: np.ndarray, counts: Sequence[int]) -> np.ndarray:
    return np.array(list(model.staged_predict(inputs)))[np.array(counts) - 1]


def _xgboost_stages(model: Any, inputs: np.ndarray, counts: Sequence[int]) -> np.ndarray:
    booster = model.get_booster()
    return np.array([booster.inplace_predict(inputs, iteration_range=(0, count)) for count in counts])


@dataclass(frozen=True)
class Growth:
    """How a learner that is no ensemble grows, for its learning curve."""

    unit: str
    parameter: str
    size: Callable[[Any], int]  # of a fitted model


@dataclass(frozen=True)
class Learner:
    estimator: Callable[..., Any]
    fixed: dict[str, Any]
    published: Grid  # as many candidates as the paper searched
    compact: Grid  # a few cheap candidates, since a forecast searches afresh each year
    staged: Staged | None = None  # an ensemble's predictions after each count of trees
    growth: Growth | None = None
    standardised: bool = False

    def pipeline(self, parameters: dict[str, Any], seed: int) -> Pipeline:
        steps = [("impute", SimpleImputer(strategy="median", keep_empty_features=True))]
        if self.standardised:
            steps.append(("scale", StandardScaler()))
        estimator = self.estimator(**self.fixed, **parameters)
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=seed)
        return Pipeline([*steps, ("learn", estimator)])


LEARNERS = {
    "decision_tree": Learner(
        DecisionTreeRegressor,
        {},
        {"max_depth": [2, 3, 5, 8, 12], "min_samples_leaf": [1, 4, 10], "min_samples_split": [2, 10, 25]},
        {"max_depth": [2, 4], "min_samples_leaf": [30]},
        growth=Growth("depth", "max_depth", lambda model: max(1, model.get_depth())),
    ),
    "random_forest": Learner(
        RandomForestRegressor,
        {"n_jobs": 1},  # or it takes the caller's workers, and adds its trees in whatever order they finish
        {"n_estimators": [25, 50, 75, 100, 125, 150], "max_depth": [5, 12], "max_features": [0.33, 1.0]},
        {
            "n_estimators": [20, 30],
            "min_samples_leaf": [8],
            "max_features": [0.33],
            "max_depth": [6],
            "max_samples": [0.4],
        },
        _forest_stages,
    ),
    "neural_network": Learner(
        MLPRegressor,
        {},
        {
            "hidden_layer_sizes": [(16,), (64,), (32, 16), (64, 32)],
            "alpha": [0.001, 1.0],
            "learning_rate_init": [0.001, 0.01],
        },
        {"hidden_layer_sizes": [(8,)], "alpha": [3.0, 30.0], "solver": ["lbfgs"], "max_iter": [30]},
        growth=Growth("epochs", "max_iter", lambda model: model.n_iter_),
        standardised=True,
    ),
    "gradient_boosting": Learner(
        GradientBoostingRegressor,
        {},
        {
            "n_estimators": list(range(20, 161, 20)),
            "learning_rate": [0.02, 0.05, 0.1, 0.2],
            "max_depth": [2, 3, 4, 5],
            "subsample": [0.7, 1.0],
        },
        {
            "n_estimators": [5, 10, 20, 30],
            "max_depth": [3],
            "learning_rate": [0.12],
            "max_features": [0.33],
            "subsample": [0.5],
            "min_samples_leaf": [10],
        },
        _boosting_stages,
    ),
    "xgboost": Learner(
        XGBRegressor,
        {"n_jobs": 1, "max_bin": 64},
        {
            "n_estimators": list(range(20, 201, 20)),
            "learning_rate": [0.02, 0.05, 0.1, 0.2, 0.3],
            "max_depth": [2, 3, 4],
            "subsample": [0.7, 1.0],
            "colsample_bytree": [0.7, 1.0],
        },
        {"n_estimators": [5, 10, 20, 40], "max_depth": [2, 4], "learning_rate": [0.1], "min_child_weight": [20]},
        _xgboost_stages,
    ),
}
