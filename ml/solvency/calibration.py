"""Correcting a distribution by its own out-of-time record."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ml.contest.noise import holds_across_insurers
from ml.contest.probability import base_rate, fit_logistic
from ml.solvency import distribution as dist

COVERAGE = 0.8
MIN_WIDENING, MAX_WIDENING = 0.9, 2.5
# Without evidence a probability stands as it is: no shift in its log odds, and a slope of 1.
UNCORRECTED, PRIOR_WEIGHTS = np.array([0.0, 1.0]), np.array([0.8, 4.0])


@dataclass(frozen=True)
class Widening:
    """How far to stretch a distribution about its median, in each third by level and by trend."""

    level_edges: np.ndarray
    trend_edges: np.ndarray
    factors: np.ndarray

    def apply(self, quantiles: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        factor = self.factors[dist.band(rows["level"], self.level_edges), dist.band(rows["trend"], self.trend_edges)]
        median = dist.at(quantiles, 0.5)[:, None]
        return median + factor[:, None] * (quantiles - median)


def fit_widening(record: pd.DataFrame, quantiles: np.ndarray) -> Widening:
    """The stretch with which the market's past intervals, and then each third's, would have covered 80%.

    It narrows little, and never for falling insurers: a few calm years are poor evidence that the next will be calm.
    """
    level_edges, trend_edges = dist.edges(record["level"], 3), dist.edges(record["trend"], 3)
    cell = dist.band(record["level"], level_edges), dist.band(record["trend"], trend_edges)
    low, median, high = dist.at(quantiles, np.array([0.1, 0.5, 0.9])).T
    miss = record["change"].to_numpy() - median
    needed = np.abs(miss) / np.maximum(np.where(miss > 0, high - median, median - low), 1e-9)

    factors = np.ones((3, 3))
    by_level, by_trend = np.indices((3, 3))
    groups = [by_level >= 0, *(by_level == third for third in range(3)), *(by_trend == third for third in range(3))]
    for group in groups:
        inside = group[cell]
        if weight := dist.credibility(inside.sum()):
            # The conformal allowance for a small sample, in which an insurer counts once.
            share = min(1, COVERAGE * (1 + 1 / record.loc[inside, "insurer"].nunique()))
            stretch = np.quantile(needed[inside] / factors[cell][inside], share).clip(1 / MAX_WIDENING, MAX_WIDENING)
            factors[group] *= stretch**weight
    return Widening(level_edges, trend_edges, factors.clip(np.where(by_trend == 0, 1, MIN_WIDENING), MAX_WIDENING))


def fit_correction(stated: np.ndarray, breached: np.ndarray) -> np.ndarray:
    """Platt's shift and slope. Owners add capital as the minimum nears, which a smooth distribution cannot know."""
    return fit_logistic(logit(stated)[:, None], breached, UNCORRECTED, PRIOR_WEIGHTS)


def corrected(stated: np.ndarray, correction: np.ndarray) -> np.ndarray:
    shift, slope = correction
    return expit(shift + slope * logit(stated))


def breach_record(record: pd.DataFrame, stated: np.ndarray, known: pd.DataFrame) -> pd.DataFrame:
    """Each past breach probability as it could have been corrected at the time, beside the base rates of the time."""
    table = record[["insurer", "quarter", "in_breach", "breached"]].assign(
        probability=np.nan, base_rate=np.nan, new_breach_rate=np.nan
    )
    for quarter in record["quarter"].unique():
        earlier, now = (record["target"] <= quarter).to_numpy(), (record["quarter"] == quarter).to_numpy()
        correction = fit_correction(stated[earlier], record["breached"].to_numpy()[earlier])
        then = known[known["target"] <= quarter]
        table.loc[now, "probability"] = corrected(stated[now], correction)
        table.loc[now, "base_rate"] = base_rate(then["breached"])
        table.loc[now, "new_breach_rate"] = base_rate(then.loc[~then["in_breach"], "breached"])
    return table


def brier(table: pd.DataFrame, column: str) -> np.ndarray:
    return ((table[column] - table["breached"]) ** 2).to_numpy()


def beats_base_rate(table: pd.DataFrame) -> bool:
    """It must do so overall, and by more than noise for new breaches: a standing one needs no forecast."""
    sound = table[~table["in_breach"]]
    return bool(
        sound["breached"].any()
        and brier(table, "probability").sum() < brier(table, "base_rate").sum()
        and holds_across_insurers(brier(sound, "new_breach_rate") - brier(sound, "probability"), sound)
    )
