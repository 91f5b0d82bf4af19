"""Next year's development as a centre and a spread, which give its size, its interval and its chances at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import SVR

from ml.reserves.inputs import STRENGTHENING

LEVELS = np.array([0.001, 0.01, 0.025, 0.05, *np.arange(1, 10) / 10, 0.95, 0.975, 0.99, 0.999])
LEAST_SPREAD = 0.03  # of reserves, so that a year with no movement does not promise another
MEMORY = 0.7  # a year's weight against the year after it, since reserving runs in cycles


@dataclass(frozen=True)
class LocationScale:
    """A jumpy insurer needs less of a push to cross the line, so the centre is learned in units of the spread."""

    inputs: list[str]
    ranks: Pipeline
    log_spread: Ridge
    centres: tuple[Ridge, SVR]
    errors: np.ndarray  # at `LEVELS`, in units of the spread

    def _ranked(self, rows: pd.DataFrame) -> np.ndarray:
        return self.ranks.transform(rows[self.inputs].to_numpy(float))

    def spread(self, rows: pd.DataFrame) -> np.ndarray:
        return np.exp(self.log_spread.predict(self._ranked(rows)))

    def centre(self, rows: pd.DataFrame) -> np.ndarray:
        ranked = self._ranked(rows)
        return self.spread(rows) * np.mean([model.predict(ranked) for model in self.centres], axis=0)

    def probability(self, rows: pd.DataFrame) -> np.ndarray:
        return 1 - np.interp((STRENGTHENING - self.centre(rows)) / self.spread(rows), self.errors, LEVELS)


@dataclass(frozen=True)
class Entrant:
    """The model as the contest sees a learner: with one answer."""

    model: LocationScale
    is_yes_no: bool

    @property
    def feature_names_in_(self) -> list[str]:
        return self.model.inputs

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.model.probability(rows) if self.is_yes_no else self.model.centre(rows)


def training_weights(rows: pd.DataFrame) -> np.ndarray:
    """In the smaller half of the market one claim can move the reserves, so those rows count for less."""
    weights = np.minimum(1, 2 * rows["size"]) * MEMORY ** ((rows["quarter"].max() - rows["quarter"]) / 4)
    return weights.to_numpy(float)


def fit_location_scale(values: np.ndarray, actual: np.ndarray, weights: np.ndarray, inputs: list[str]) -> LocationScale:
    # Ranks, because a ratio over small reserves can be anything. What is missing takes the middle rank.
    ranks = make_pipeline(
        QuantileTransformer(n_quantiles=21, subsample=None), SimpleImputer(strategy="constant", fill_value=0.5)
    )
    ranked = ranks.fit_transform(values)
    log_spread = Ridge(10).fit(ranked, np.log(np.minimum(np.abs(actual), 1) + LEAST_SPREAD), weights)
    scaled = actual / np.exp(log_spread.predict(ranked))
    straight = Ridge(20).fit(ranked, scaled.clip(-2, 2), weights)
    curved = SVR(C=1, gamma=2 / len(inputs)).fit(ranked, scaled, weights)
    # The straight model is too stiff to flatter its own errors.
    errors = np.quantile(scaled - straight.predict(ranked), LEVELS, weights=weights, method="inverted_cdf")
    return LocationScale(inputs, ranks, log_spread, (straight, curved), errors)
