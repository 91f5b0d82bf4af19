"""Boruta, on either of two random forests that are several times faster than scikit-learn's own."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.tree._criterion import MSE
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree
from sklearn.utils import check_random_state

from ml import contest

TREES = 100
DEPTH = 5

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


def _filled(inputs: np.ndarray) -> np.ndarray:
    return SimpleImputer(strategy="median").fit_transform(inputs)


def _boruta(
    inputs: np.ndarray, target: np.ndarray, names: Sequence[str], iterations: int, seed: int, forest: Importances
) -> pd.DataFrame:
    boruta = _Boruta(_Forest(forest), n_estimators=TREES, max_iter=iterations, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        boruta.fit(inputs, target)
    return pd.DataFrame(
        {
            "ratio": list(names),
            "decision": np.array(["rejected", "tentative", "confirmed"])[boruta.decisions + 1],
            "importance": np.nanmedian(boruta.importance_history_[1:], axis=0),
        }
    )


def select(inputs: np.ndarray, target: np.ndarray, names: Sequence[str], iterations: int, seed: int) -> pd.DataFrame:
    """Each input's decision (confirmed, tentative or rejected) and its median importance."""
    return _boruta(_filled(inputs), target, names, iterations, seed, exact_forest)


def select_binned(
    inputs: np.ndarray, target: np.ndarray, names: Sequence[str], iterations: int, seed: int
) -> pd.DataFrame:
    """As `select`, on a forest that stays quick on thousands of rows."""
    return _boruta(contest.binned.cut(_filled(inputs)), target, names, iterations, seed, contest.binned.forest)


def confirmed(selection: pd.DataFrame) -> list[str]:
    return selection.loc[selection["decision"] == "confirmed", "ratio"].tolist()


def varying(rows: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The inputs that take more than one value, and so could tell a learner something."""
    return [name for name in names if name in rows and rows[name].nunique() > 1]
