"""Two quantile forests of next year's change: one as it is, and one in units of the insurer's own volatility."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import QuantileTransformer

from ml import solvency

TREES, LEAF = 40, 15
# A forest predicts the chance of falling under each of these quantiles of the market's changes.
STEPS = np.array([0, 0.005, 0.02, 0.05, 0.1, 0.175, 0.275, 0.4, 0.5, 0.6, 0.725, 0.825, 0.9, 0.95, 0.98, 0.995, 1])
MIN_TYPICAL_CHANGE = 0.001


@dataclass(frozen=True)
class Forests:
    inputs: list[str]
    ranks: Pipeline
    typical_change: float
    trees: list["solvency.trees.Forest"]  # plain, then scaled
    thresholds: list[np.ndarray]

    def quantiles(self, rows: pd.DataFrame, levels: np.ndarray) -> np.ndarray:
        """The mean of the two forests' quantiles."""
        ranked = self.ranks.transform(rows.reindex(columns=self.inputs).to_numpy(float))
        total = np.zeros((len(rows), len(levels)))
        units = _units(rows["volatility"].to_numpy(float), self.typical_change)
        for trees, thresholds, unit in zip(self.trees, self.thresholds, units, strict=True):
            under = np.pad(solvency.trees.chances(trees, ranked), ((0, 0), (1, 1)), constant_values=(0, 1))
            total += unit[:, None] * np.array([np.interp(levels, chances, thresholds) for chances in under])
        return total / len(self.trees)


def _units(volatility: np.ndarray, typical_change: float) -> list[np.ndarray]:
    """Scaling lets the second forest foresee a larger fall than any that it has met."""
    return [np.ones(len(volatility)), typical_change + np.nan_to_num(volatility, nan=typical_change)]


def fit_forests(
    values: np.ndarray, volatility: np.ndarray, change: np.ndarray, inputs: list[str], seed: int
) -> Forests:
    # On raw ratios, random splits would be wasted between outliers.
    ranks = make_pipeline(QuantileTransformer(n_quantiles=21, subsample=None), SimpleImputer(strategy="median"))
    ranked = ranks.fit_transform(values)
    typical_change = max(float(np.median(np.abs(change))), MIN_TYPICAL_CHANGE)
    trees, thresholds = [], []
    for number, unit in enumerate(_units(volatility, typical_change)):
        thresholds.append(np.quantile(change / unit, STEPS))
        edges = thresholds[-1][1:-1]
        band = np.searchsorted(edges, change / unit)
        trees.append(solvency.trees.grow(ranked, band, len(edges), TREES, LEAF, seed + number))
    return Forests(inputs, ranks, typical_change, trees, thresholds)
