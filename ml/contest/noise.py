"""Telling a real gain from luck, when one insurer's quarters are alike and one year's insurers share a shock."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse, stats

SIGNIFICANCE = 0.05
MIN_INSURERS, MIN_YEARS = 10, 2
RESAMPLES = 500


def _is_positive(gains: pd.Series, significance: float) -> bool:
    """A one-sided t-test of the mean."""
    return bool(gains.mean() > stats.t.ppf(1 - significance, len(gains) - 1) * gains.sem())


def holds_across_insurers(gains: np.ndarray, record: pd.DataFrame, significance: float = SIGNIFICANCE) -> bool:
    """Whether the gain is more than noise when each insurer counts once, however many quarters it filed."""
    by_insurer = pd.Series(gains).groupby(record["insurer"].to_numpy()).sum()
    return len(by_insurer) >= MIN_INSURERS and _is_positive(by_insurer, significance)


def holds_across_years(gains: np.ndarray, record: pd.DataFrame, significance: float) -> bool:
    """Whether the gain is more than noise when each year counts once, however many insurers it moved.

    Where an outcome takes longer than a year to come in, that span counts once instead.
    """
    span = max(4, (record["target"] - record["quarter"]).max())
    years_ago = (record["quarter"].max() - record["quarter"]) // span
    by_year = pd.Series(gains).groupby(years_ago.to_numpy()).mean()
    return len(by_year) >= MIN_YEARS and _is_positive(by_year, significance)


def beats(
    losses: np.ndarray,
    baseline: np.ndarray,
    record: pd.DataFrame,
    rivals: int = 1,
    significance: float = SIGNIFICANCE,
    across_years: float | None = None,
) -> bool:
    """Whether `losses` are lower than the baseline's by more than noise. `record` has insurer, quarter, target."""
    gains = baseline - losses
    # Across years the rivals need no allowance, because a common shock flatters them all at once.
    return holds_across_insurers(gains, record, significance / rivals) and holds_across_years(
        gains, record, across_years or significance
    )


class Bootstrap:
    """Redraws whole insurers and, independently, runs of `block` quarters. The first draw is the data as it is."""

    def __init__(self, insurers: pd.Series, quarters: pd.Series, block: int, seed: int) -> None:
        random = np.random.default_rng(seed)
        self._insurer, names = pd.factorize(insurers, sort=True)
        self._quarter, dates = pd.factorize(quarters, sort=True)
        by_insurer = random.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
        self._by_insurer = np.vstack([np.ones(len(names)), by_insurer])

        # Runs wrap round, so that the first and last quarters are drawn as often as the rest.
        length = min(int((dates < dates[0] + block).sum()), len(dates))
        starts = random.integers(len(dates), size=(RESAMPLES, int(np.ceil(len(dates) / length)), 1))
        drawn = (starts + np.arange(length)).reshape(RESAMPLES, -1)[:, : len(dates)] % len(dates)
        by_quarter = [np.bincount(draw, minlength=len(dates)) for draw in drawn]
        self._by_quarter = np.vstack([np.ones(len(dates)), by_quarter])

    def weights(self) -> Iterator[np.ndarray]:
        """How many times each row counts, draw by draw."""
        for by_insurer, by_quarter in zip(self._by_insurer, self._by_quarter, strict=True):
            yield by_insurer[self._insurer] * by_quarter[self._quarter]

    def totals(self, values: np.ndarray | pd.Series) -> np.ndarray:
        cells = sparse.coo_array((np.asarray(values, float), (self._insurer, self._quarter))).toarray()
        return (self._by_insurer @ cells * self._by_quarter).sum(axis=1)

    def ratios(self, numerator: np.ndarray | pd.Series, denominator: np.ndarray | pd.Series) -> np.ndarray:
        """One total over another in each draw, undefined where there is nothing to divide by."""
        below = self.totals(denominator)
        return self.totals(numerator) / np.where(below > 0, below, np.nan)


def interval(draws: np.ndarray) -> tuple[float, float, float]:
    """The estimate and its 95% interval, from a statistic's value in each of a `Bootstrap`'s draws."""
    low, high = pd.Series(draws[1:]).quantile([0.025, 0.975])
    return float(draws[0]), low, high
