"""A forecast distribution as its quantiles, and the table of past changes that a learned one must beat."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

LEVELS = np.arange(1, 200) / 200
SCORED = np.array([0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
MIN_ERRORS = 20
HALF_CREDIBLE = 30


def at(quantiles: np.ndarray, levels: np.ndarray | float) -> np.ndarray:
    """Pick levels from quantiles given at all of `LEVELS`."""
    return quantiles[..., np.rint(np.asarray(levels) * 200).astype(int) - 1]


def pinball(scored_quantiles: np.ndarray, actual: np.ndarray) -> np.ndarray:
    miss = actual[:, None] - scored_quantiles
    return np.maximum(SCORED * miss, (SCORED - 1) * miss).mean(axis=1)


def past_errors(errors: np.ndarray) -> np.ndarray:
    """Quantiles of a model's own errors, undefined while there are too few.

    Weibull's positions are those that the next error falls under as often as stated, even in a small sample.
    """
    if len(errors) < MIN_ERRORS:
        return np.full(len(LEVELS), np.nan)
    return np.interp(LEVELS, np.arange(1, len(errors) + 1) / (len(errors) + 1), np.sort(errors))


def probability_under(quantiles: np.ndarray, threshold: float) -> np.ndarray:
    """Never quite 0 or 1: the quantiles say nothing of events rarer than their outermost levels."""
    return np.array([np.nan if np.isnan(row[0]) else np.interp(threshold, row, LEVELS) for row in quantiles])


def edges(values: pd.Series, bands: int) -> np.ndarray:
    """The boundaries that cut values into equally full bands."""
    return values.quantile(np.arange(1, bands) / bands).to_numpy()


def band(values: pd.Series, boundaries: np.ndarray) -> np.ndarray:
    """Each value's band, from 0. An unknown value takes the middle one."""
    found = (values.to_numpy(float)[:, None] > boundaries).sum(axis=1)
    return np.where(values.isna() | np.isnan(boundaries[0]), len(boundaries) // 2, found)


@dataclass(frozen=True)
class Table:
    """Past errors in 15 cells: fifths of the solvency ratio by thirds of its volatility."""

    level_edges: np.ndarray
    volatility_edges: np.ndarray
    cells: np.ndarray

    def quantiles(self, rows: pd.DataFrame) -> np.ndarray:
        return self.cells[band(rows["level"], self.level_edges), band(rows["volatility"], self.volatility_edges)]


def credibility(outcomes: int) -> float:
    """The weight that a group's own experience earns, against that of the wider group."""
    return outcomes / (outcomes + HALF_CREDIBLE) if outcomes >= MIN_ERRORS else 0.0


def fit_table(rows: pd.DataFrame, errors: np.ndarray) -> Table:
    """Each cell is drawn towards the whole market, as far as it lacks outcomes of its own."""
    level_edges, volatility_edges = edges(rows["level"], 5), edges(rows["volatility"], 3)
    fifths, thirds = band(rows["level"], level_edges), band(rows["volatility"], volatility_edges)
    cells = np.tile(past_errors(errors), (5, 3, 1))
    for fifth, third in np.ndindex(5, 3):
        own = errors[(fifths == fifth) & (thirds == third)]
        if weight := credibility(len(own)):
            cells[fifth, third] += weight * (past_errors(own) - cells[fifth, third])
    return Table(level_edges, volatility_edges, cells)
