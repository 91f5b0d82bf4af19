"""Logistic regression drawn towards stated coefficients, for records with only a handful of events."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def fit_logistic(inputs: np.ndarray, happened: np.ndarray, prior: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The intercept, then a slope for each input. `weights` are the precisions of the normal priors.

    No slope is negative, so a run of bad luck can flatten a ranking but never turn it upside down.
    """
    design = np.column_stack([np.ones(len(inputs)), inputs])

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, pull = design @ coefficients, weights * (coefficients - prior)
        value = np.sum(np.logaddexp(0, log_odds) - happened * log_odds) + pull @ (coefficients - prior) / 2
        return value, design.T @ (expit(log_odds) - happened) + pull

    bounds = [(None, None)] + [(0, None)] * inputs.shape[1]
    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
