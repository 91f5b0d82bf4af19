"""What moved each insurer's forecast, in words."""

import numpy as np
import pandas as pd

from ml.solvency.champion import Champion
from ml.solvency.history import LABELS

SMALLEST_SHIFT = 0.05  # percent


def drivers(model: Champion, rows: pd.DataFrame, known: pd.DataFrame) -> list[str]:
    """The three inputs whose replacement by their median in `known` would move each forecast most."""
    if model.learner is not None:
        names, effect = list(model.learner.feature_names_in_), "the forecast"
        outcomes = model.change(_variants(rows[model.inputs], known[names].median()))
    elif model.forests:
        names, effect = model.forests.inputs, "the low end"
        outcomes = model.forests.quantiles(_variants(rows[model.inputs], known[names].median()), np.array([0.1]))
    else:
        return [LABELS["level"]] * len(rows)
    outcomes = outcomes.reshape(-1, len(rows))
    shifts = 100 * np.expm1(outcomes[0] - outcomes[1:]).T
    labels = [LABELS.get(name, name.replace("_", " ")) for name in names]
    return [_describe(row, labels, effect) for row in shifts]


def _variants(rows: pd.DataFrame, typical: pd.Series) -> pd.DataFrame:
    return pd.concat([rows, *(rows.assign(**{name: value}) for name, value in typical.items())])


def _describe(shifts: np.ndarray, labels: list[str], effect: str) -> str:
    phrases = [
        f"{labels[index]} {'raises' if shifts[index] > 0 else 'lowers'} {effect} by {abs(shifts[index]):.1f}%"
        for index in np.argsort(-np.abs(shifts), kind="stable")[:3]
        if abs(shifts[index]) >= SMALLEST_SHIFT
    ]
    return "; ".join(phrases) or LABELS["level"]
