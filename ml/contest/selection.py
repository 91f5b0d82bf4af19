"""Boruta, on either of two random forests that are several times faster than scikit-learn's own."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from boruta import BorutaPy
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.tree._criterion import MSE
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree
from sklearn.utils import check_random_state

TREES = 100
DEPTH = 5
BINNED_TREES = 16  # Boruta counts hits over many rounds, so each round can be rough

Importances = Callable[[np.ndarray, np.ndarray, np.random.RandomState], np.ndarray]


def exact_forest(inputs: np.ndarray, target: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """The importances of scikit-learn's forest, tree for tree, without the set-up that dwarfs a small tree."""
    inputs, rows, draws = np.asfortranarray(inputs, np.float32), len(target), np.random.RandomState()
    outcomes, importances = np.array(target, float).reshape(-1, 1), np.zeros(inputs.shape[1])
    splitter = BestSplitter(MSE(1, rows), max(1, inputs.shape[1] // 3), 1, 0.0, draws, None)
    builder = DepthFirstTreeBuilder(splitter, 2, 1, 0.0, DEPTH, 0.0)
    for seed in random.randint(2**31 - 1, size=TREES):
        draws.seed(seed)
        weights = np.bincount(draws.randint(0, rows, rows), minlength=rows).astype(float)
        draws.seed(seed)
        tree = Tree(inputs.shape[1], np.ones(1, np.intp), 1)
        builder.build(tree, inputs, outcomes, weights, None)
        importances += tree.compute_feature_importances()
    return importances


def binned_forest(inputs: np.ndarray, target: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """The importances of XGBoost's forest, which stays quick on thousands of rows."""
    parameters = {
        "num_parallel_tree": BINNED_TREES,
        "max_depth": DEPTH,
        "subsample": 0.632,
        "colsample_bynode": 1 / 3,
        "learning_rate": 1,
        "reg_lambda": 0,
        "max_bin": 16,
        "nthread": 1,
        "seed": random.randint(2**31 - 1),
    }
    forest = xgboost.train(parameters, xgboost.DMatrix(inputs, target, nthread=1), num_boost_round=1)
    gains = forest.get_score(importance_type="total_gain")
    return np.array([gains.get(f"f{column}", 0.0) for column in range(inputs.shape[1])])


class _Forest(BaseEstimator):
    """As much of an estimator as BorutaPy asks for."""

    def __init__(self, importances: Importances, n_estimators: int = TREES, random_state: Any = None) -> None:
        self.importances, self.n_estimators, self.random_state = importances, n_estimators, random_state

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> "_Forest":
        found = self.importances(inputs, target, check_random_state(self.random_state))
        self.feature_importances_ = found / (found.sum() or 1.0)
        return self


class _Boruta(BorutaPy):
    def _do_tests(self, *arguments: Any) -> np.ndarray:
        # BorutaPy's own summary reports some undecided ratios as rejected, or even as confirmed.
        self.decisions = super()._do_tests(*arguments)
        return self.decisions


def select(
    inputs: np.ndarray, target: np.ndarray, names: Sequence[str], iterations: int, seed: int, forest: Importances
) -> pd.DataFrame:
    """Each input's decision (confirmed, tentative or rejected) and its median importance."""
    boruta = _Boruta(_Forest(forest), n_estimators=TREES, max_iter=iterations, random_state=seed)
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
