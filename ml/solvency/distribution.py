"""The distribution of next year's change: two quantile forests, one of them on volatility-scaled changes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import QuantileTransformer

LEVELS = np.arange(1, 200) / 200
SCORED = np.array([0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
MIN_ERRORS = 20
BINS = 250


def at(quantiles: np.ndarray, levels: np.ndarray | float) -> np.ndarray:
    """Pick levels from quantiles given at all of `LEVELS`."""
    return quantiles[..., np.rint(np.asarray(levels) * 200).astype(int) - 1]


def pinball(scored_quantiles: np.ndarray, actual: np.ndarray) -> np.ndarray:
    miss = actual[:, None] - scored_quantiles
    return np.maximum(SCORED * miss, (SCORED - 1) * miss).mean(axis=1)


def past_errors(errors: np.ndarray) -> np.ndarray:
    """Quantiles of a model's own errors, undefined while there are too few."""
    return np.quantile(errors, LEVELS) if len(errors) >= MIN_ERRORS else np.full(len(LEVELS), np.nan)


def probability_under(quantiles: np.ndarray, threshold: float) -> np.ndarray:
    """Never quite 0 or 1: the quantiles say nothing of events rarer than their outermost levels."""
    return np.array([np.nan if np.isnan(row[0]) else np.interp(threshold, row, LEVELS) for row in quantiles])


def widened(quantiles: np.ndarray, factor: float) -> np.ndarray:
    median = at(quantiles, 0.5)[:, None]
    return median + factor * (quantiles - median)


def widening(quantiles: np.ndarray, actual: np.ndarray) -> float:
    """The factor that would have made past 80% intervals cover 80%."""
    low, median, high = at(quantiles, np.array([0.1, 0.5, 0.9])).T
    reach = np.where(actual > median, high - median, median - low)
    return float(np.clip(np.quantile(np.abs(actual - median) / np.maximum(reach, 1e-9), 0.8), 0.7, 1.5))


class QuantileForest:
    """Meinshausen's forest, with trees that split on the whole distribution and not just its mean."""

    def __init__(self, inputs: np.ndarray, target: np.ndarray, seed: int) -> None:
        below = target[:, None] <= np.quantile(target, [0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95])
        self.trees = ExtraTreesRegressor(100, min_samples_leaf=15, n_jobs=1, random_state=seed).fit(
            inputs, below.astype(float)
        )
        self.edges = np.quantile(target, np.linspace(0, 1, BINS + 1))
        rank = np.argsort(np.argsort(target, kind="stable"))
        bins = sparse.csr_array(
            (np.ones(len(rank)), (np.arange(len(rank)), rank * BINS // len(rank))), (len(rank), BINS)
        )
        counts = (self._leaves(inputs).T @ bins).tocsr()
        self.histograms = sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1)) @ counts

    def _leaves(self, inputs: np.ndarray) -> sparse.csr_array:
        offsets = np.cumsum([0] + [tree.tree_.node_count for tree in self.trees.estimators_])
        leaves = self.trees.apply(inputs) + offsets[:-1]
        starts = np.arange(0, leaves.size + 1, leaves.shape[1])
        return sparse.csr_array((np.ones(leaves.size), leaves.ravel(), starts), (len(inputs), offsets[-1]))

    def quantiles(self, inputs: np.ndarray, levels: np.ndarray) -> np.ndarray:
        shares = (self._leaves(inputs) @ self.histograms).toarray().cumsum(axis=1) / len(self.trees)
        return np.array([np.interp(levels, row, self.edges) for row in np.pad(shares, ((0, 0), (1, 0)))])


@dataclass(frozen=True)
class ChangeDistribution:
    imputer: SimpleImputer
    bounds: np.ndarray
    volatility: Pipeline
    plain: QuantileForest
    scaled: QuantileForest

    def quantiles(self, inputs: np.ndarray, levels: np.ndarray = LEVELS) -> np.ndarray:
        prepared = self.imputer.transform(inputs).clip(*self.bounds)
        scale = np.exp(self.volatility.predict(prepared))[:, None]
        return (self.plain.quantiles(prepared, levels) + scale * self.scaled.quantiles(prepared, levels)) / 2


def fit_distribution(inputs: np.ndarray, change: np.ndarray, seed: int) -> ChangeDistribution:
    imputer = SimpleImputer(strategy="median").fit(inputs)
    filled = imputer.transform(inputs)
    bounds = np.quantile(filled, [0.01, 0.99], axis=0)  # random splits would be wasted between outliers
    prepared = filled.clip(*bounds)
    ranks = QuantileTransformer(n_quantiles=min(100, len(change)), subsample=None)
    volatility = make_pipeline(ranks, Ridge(len(change) / 400))
    volatility.fit(prepared, np.log(np.abs(change - np.median(change)) + 0.03))
    scaled = change / np.exp(volatility.predict(prepared))
    forests = QuantileForest(prepared, change, seed), QuantileForest(prepared, scaled, seed + 1)
    return ChangeDistribution(imputer, bounds, volatility, *forests)
