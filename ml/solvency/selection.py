"""Boruta on XGBoost's random forest, which grows small trees several times faster than scikit-learn's."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from boruta import BorutaPy
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.utils import check_random_state

TREES = 100
DEPTH = 5


class _Forest(BaseEstimator):
    def __init__(self, n_estimators: int = TREES, random_state: Any = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> "_Forest":
        parameters = {
            "num_parallel_tree": self.n_estimators,
            "max_depth": DEPTH,
            "subsample": 0.632,
            "colsample_bynode": 1 / 3,
            "learning_rate": 1,
            "reg_lambda": 0,
            "max_bin": 32,
            "nthread": 1,
            "seed": check_random_state(self.random_state).randint(2**31 - 1),
        }
        forest = xgboost.train(parameters, xgboost.DMatrix(inputs, target, nthread=1), num_boost_round=1)
        gains = forest.get_score(importance_type="total_gain")
        importances = np.array([gains.get(f"f{column}", 0.0) for column in range(inputs.shape[1])])
        self.feature_importances_ = importances / (importances.sum() or 1.0)
        return self


class _Boruta(BorutaPy):
    def _do_tests(self, *arguments: Any) -> np.ndarray:
        # BorutaPy's own summary reports some undecided ratios as rejected, or even as confirmed.
        self.decisions = super()._do_tests(*arguments)
        return self.decisions


def select(inputs: np.ndarray, target: np.ndarray, names: Sequence[str], iterations: int, seed: int) -> pd.DataFrame:
    """Each input's decision (confirmed, tentative or rejected) and its median importance."""
    boruta = _Boruta(_Forest(), n_estimators=TREES, max_iter=iterations, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        boruta.fit(SimpleImputer(strategy="median").fit_transform(inputs), target)
    return pd.DataFrame(
        {
            "ratio": list(names),
            "decision": np.array(["rejected", "tentative", "confirmed"])[boruta.decisions + 1],
            "importance": np.nanmedian(boruta.importance_history_[1:], axis=0),
        }
    )


def confirmed(selection: pd.DataFrame) -> list[str]:
    return selection.loc[selection["decision"] == "confirmed", "ratio"].tolist()


def varying(rows: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The inputs that take more than one value, and so could tell a learner something."""
    return [name for name in names if name in rows and rows[name].nunique() > 1]
