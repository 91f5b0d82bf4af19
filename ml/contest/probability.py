"""Probabilities from records with only a handful of events."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

BAND_EDGES = [0, 2, 5, 10, 25, 50, 100]


def base_rate(happened: pd.Series) -> float:
    """Half an event is added, so that a market with none so far is not thought immune."""
    return (happened.sum() + 0.5) / (len(happened) + 1)


def bands(probability: pd.Series) -> pd.Series:
    """For setting stated probabilities beside what followed."""
    labels = [f"{low}-{high}%" for low, high in pairwise(BAND_EDGES)]
    return pd.cut(100 * probability, BAND_EDGES, labels=labels, include_lowest=True)


def fit_logistic(inputs: np.ndarray, happened: np.ndarray, prior: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The intercept, then a slope for each input, each drawn towards `prior` with the precision in `weights`.

    No slope is negative, so a run of bad luck can flatten a ranking but never turn it upside down.
    """
    design = np.column_stack([np.ones(len(inputs)), inputs])

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, pull = design @ coefficients, weights * (coefficients - prior)
        value = np.sum(np.logaddexp(0, log_odds) - happened * log_odds) + pull @ (coefficients - prior) / 2
        return value, design.T @ (expit(log_odds) - happened) + pull

    bounds = [(None, None)] + [(0, None)] * inputs.shape[1]
    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
