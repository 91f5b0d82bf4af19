"""Next year's development as a centre and a spread, which give its size, its interval and its chances at once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import SVR

from ml.contest.probability import fit_logistic
from ml.reserves.inputs import STRENGTHENING

LEAST_SPREAD = 0.01  # of reserves, so that a year with no movement does not promise another
MEMORY = 0.7  # a year's weight against the year after it, since reserving runs in cycles


def _distance(centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """How many spreads the centre is over the line. Tails are long, so each further one counts for less."""
    return np.arcsinh((centre - STRENGTHENING) / spread)


@dataclass(frozen=True)
class LocationScale:
    """A jumpy insurer needs less of a push to cross the line, so the centre is learned in units of the spread."""

    inputs: list[str]
    ranks: Pipeline
    log_spread: Ridge
    centres: tuple[Ridge, SVR]
    link: np.ndarray  # the shift and slope that turn the distance from the line into log odds

    def ranked(self, rows: pd.DataFrame) -> np.ndarray:
        return self.ranks.transform(rows[self.inputs].to_numpy(float))

    def spread(self, rows: pd.DataFrame) -> np.ndarray:
        return np.exp(self.log_spread.predict(self.ranked(rows)))

    def centre(self, rows: pd.DataFrame) -> np.ndarray:
        ranked = self.ranked(rows)
        return self.spread(rows) * np.mean([model.predict(ranked) for model in self.centres], axis=0)

    def probability(self, rows: pd.DataFrame) -> np.ndarray:
        shift, slope = self.link
        return expit(shift + slope * _distance(self.centre(rows), self.spread(rows)))


@dataclass(frozen=True)
class Entrant:
    """The model as the contest sees a learner, with one answer: its centre or, given trees, a probability."""

    model: LocationScale
    trees: ExtraTreesRegressor | None

    @property
    def feature_names_in_(self) -> list[str]:
        return self.model.inputs

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        if self.trees is None:
            return self.model.centre(rows)
        # Three models have an equal say: the two centres, and the trees.
        return (2 * self.model.probability(rows) + self.trees.predict(self.model.ranked(rows))) / 3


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
    spread = np.exp(log_spread.predict(ranked))
    straight = Ridge(40).fit(ranked, (actual / spread).clip(-2, 2), weights)
    curved = SVR(C=1, gamma=2 / len(inputs)).fit(ranked, actual / spread, weights)
    # The straight model is too stiff to flatter its own record.
    distance = _distance(straight.predict(ranked) * spread, spread)
    link = fit_logistic(distance[:, None], (actual > STRENGTHENING).astype(float), np.array([0.0, 1.5]), np.ones(2))
    return LocationScale(inputs, ranks, log_spread, (straight, curved), link)


def fit_entrant(
    values: np.ndarray, actual: np.ndarray, weights: np.ndarray, inputs: list[str], is_yes_no: bool, seed: int
) -> Entrant:
    """Trees catch what one centre and one spread cannot, such as a lopsided risk."""
    model = fit_location_scale(values, actual, weights, inputs)
    if not is_yes_no:
        return Entrant(model, None)
    trees = ExtraTreesRegressor(100, min_samples_leaf=5, max_features=1 / 3, n_jobs=1, random_state=seed)
    return Entrant(model, trees.fit(model.ranks.transform(values), actual > STRENGTHENING, weights))
