"""Scaling of a panel shaped (insurers, periods, ratios). NaN marks what was not observed."""

from typing import Literal

import numpy as np

Scaling = Literal["insurer", "market", "robust"]

# Beyond this many robust deviations an insurer is simply extreme, and must not set the scale for the rest.
LIMIT = 3.0


def scale(panel: np.ndarray, how: Scaling, reference: np.ndarray | None = None) -> np.ndarray:
    """Scale by the statistics of `reference`, or of the panel itself. A constant ratio becomes zero."""
    reference = panel if reference is None else reference
    axis = (1,) if how == "insurer" else (0, 1)
    deviation = np.nanstd(reference, axis=axis, keepdims=True)
    if how != "robust":
        return (panel - np.nanmean(reference, axis=axis, keepdims=True)) / _nonzero(deviation)
    low, median, high = np.nanpercentile(reference, [25, 50, 75], axis=axis, keepdims=True)
    deviation = np.where(high > low, (high - low) / 1.349, deviation)
    return LIMIT * np.tanh((panel - median) / _nonzero(deviation) / LIMIT)


def _nonzero(deviation: np.ndarray) -> np.ndarray:
    return np.where(deviation > 1e-9, deviation, 1.0)


def explained_variance(scaled: np.ndarray, reconstruction: np.ndarray) -> float:
    """The share of the observed cells' variance that a reconstruction keeps."""
    total = np.nansum((scaled - np.nanmean(scaled, axis=(0, 1))) ** 2)
    return float(1 - np.nansum((scaled - reconstruction) ** 2) / total)


def pca_explained_variance(scaled: np.ndarray, width: int) -> float:
    """The linear yardstick for the LSTM, scored on the same cells."""
    mean = np.nanmean(scaled, axis=(0, 1))
    rows = np.nan_to_num(scaled - mean).reshape(-1, scaled.shape[2])
    axes = np.linalg.eigh(rows.T @ rows)[1][:, -width:]
    return explained_variance(scaled, (rows @ axes @ axes.T).reshape(scaled.shape) + mean)
