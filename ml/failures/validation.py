"""How well each ranking and the stated probabilities foretold failures, with 95% intervals. Shares are in percent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from ml.contest.noise import Bootstrap, interval
from ml.contest.probability import bands
from ml.failures.outcomes import HORIZON
from ml.failures.rankings import RULE, Rankings, rank

SHARES_LISTED = np.arange(0, 101, 2.5)
COLUMNS = {
    "failure_scores": ["ranking", "metric", "value", "low", "high", "rows", "failures"],
    "failure_capture": ["ranking", "share_listed", "share_caught", "low", "high"],
    "failure_rates": ["status", "rows", "failures", "rate", "low", "high"],
    "failure_calibration": ["band", "stated", "rows", "failures", "rate", "low", "high"],
}

Rows = Iterator[tuple[Any, ...]]


def validate(rows: pd.DataFrame, warnings: pd.DataFrame, seed: int) -> dict[str, pd.DataFrame]:
    """Each table for all of `rows`, whose outcomes are known, and for those that looked sound, ranked among themselves.

    `rows` also have status and failure_probability. `warnings` come from `lead_times.warnings`.
    """
    populations = {
        "all": (rows, warnings),
        "looked_sound": (rows[rows["looked_sound"]], warnings[warnings["looked_sound"]]),
    }
    found: dict[str, list[tuple[Any, ...]]] = {name: [] for name in COLUMNS}
    for population, (own, warned) in populations.items():
        if own.empty:
            continue
        rankings, bootstrap = rank(own), Bootstrap(own["insurer"], own["quarter"], HORIZON, seed)
        parts = {
            "failure_scores": [
                *_ranking_scores(own, rankings, bootstrap),
                *_lead_scores(warned[warned["ranking"].isin(rankings.listed.columns)], seed),
                *_probability_scores(own, bootstrap),
            ],
            "failure_capture": list(_capture(own, rankings, bootstrap)),
            "failure_rates": list(_rates(own, bootstrap)),
            "failure_calibration": list(_calibration(own, bootstrap)),
        }
        for name, part in parts.items():
            found[name] += [(population, *row) for row in part]
    return {name: pd.DataFrame(found[name], columns=["population", *columns]) for name, columns in COLUMNS.items()}


def auc(positions: pd.Series, failed: pd.Series, bootstrap: Bootstrap) -> np.ndarray:
    """In each draw, the chance that a failure was ranked as worse than a survivor. A tie counts half."""
    place, draws = pd.factorize(positions, sort=True)[0], []
    is_failure = failed.to_numpy(float)
    for weights in bootstrap.weights():
        failures, survivors = np.bincount(place, weights * is_failure), np.bincount(place, weights * (1 - is_failure))
        pairs = failures.sum() * survivors.sum()
        draws.append(survivors @ (failures.cumsum() - failures / 2) / pairs if pairs else np.nan)
    return np.array(draws)


def _ranking_scores(rows: pd.DataFrame, rankings: Rankings, bootstrap: Bootstrap) -> Rows:
    failed = rows["failed"]
    aucs = {ranking: auc(positions, failed, bootstrap) for ranking, positions in rankings.positions.items()}
    for ranking, listed in rankings.listed.items():
        estimates = {
            "auc": interval(aucs[ranking]),
            "share_listed": _share(listed, pd.Series(True, rows.index), bootstrap),
            "share_caught": _share(listed, failed == 1, bootstrap),
        }
        if not ranking.startswith("watchlist"):
            estimates["watchlist_auc_gain"] = interval(aucs["watchlist"] - aucs[ranking])
        for metric, estimate in estimates.items():
            yield ranking, metric, *estimate, len(rows), int(failed.sum())


def _lead_scores(warnings: pd.DataFrame, seed: int) -> Rows:
    """An event that was missed had no warning, so it counts as zero quarters."""
    for ranking, own in warnings.groupby("ranking", sort=False):
        bootstrap = Bootstrap(own["insurer"], pd.Series(0, own.index), 1, seed)
        draws = bootstrap.ratios(own["quarters_ahead"].fillna(0), np.ones(len(own)))
        yield ranking, "mean_quarters_ahead", *interval(draws), len(own), len(own)


def _probability_scores(rows: pd.DataFrame, bootstrap: Bootstrap) -> Rows:
    is_stated = rows["failure_probability"].notna()
    if not is_stated.any():
        return
    failed = rows["failed"].where(is_stated, 0)
    losses = ((rows["failure_probability"] - rows["failed"]) ** 2).fillna(0)
    # The rate that in fact followed is the best constant, and harder to beat than the rate known at the time.
    rate = bootstrap.ratios(failed, is_stated)
    brier = bootstrap.ratios(losses, is_stated)
    draws = {"brier": brier, "brier_skill": 1 - brier / np.where((rate > 0) & (rate < 1), rate * (1 - rate), np.nan)}
    for metric, values in draws.items():
        yield "failure_probability", metric, *interval(values), int(is_stated.sum()), int(failed.sum())


def _capture(rows: pd.DataFrame, rankings: Rankings, bootstrap: Bootstrap) -> Rows:
    if not rows["failed"].any():
        return
    for ranking, positions in rankings.positions.drop(columns=["watchlist_rank", RULE], errors="ignore").items():
        for share in SHARES_LISTED:
            listed = 100 * positions <= share + 1e-9  # ties go in together, so this may be more or less than `share`
            yield (
                ranking,
                100 * listed.mean(),
                *interval(100 * bootstrap.ratios(rows["failed"] * listed, rows["failed"])),
            )


def _share(is_so: pd.Series, inside: pd.Series, bootstrap: Bootstrap) -> tuple[float, float, float]:
    """The bootstrap is too sure where cases are few or none, so the interval is never narrower than Wilson's."""
    if not inside.any():
        return np.nan, np.nan, np.nan
    share, low, high = interval(bootstrap.ratios(is_so & inside, inside))
    wilson = binomtest(int((is_so & inside).sum()), int(inside.sum())).proportion_ci(method="wilson")
    return 100 * share, 100 * min(low, wilson.low), 100 * max(high, wilson.high)


def _rate(rows: pd.DataFrame, inside: pd.Series, bootstrap: Bootstrap) -> tuple[Any, ...]:
    failed = rows["failed"] == 1
    return int(inside.sum()), int((failed & inside).sum()), *_share(failed, inside, bootstrap)


def _rates(rows: pd.DataFrame, bootstrap: Bootstrap) -> Rows:
    for status in rows["status"].unique():
        yield status, *_rate(rows, rows["status"] == status, bootstrap)


def _calibration(rows: pd.DataFrame, bootstrap: Bootstrap) -> Rows:
    banded = bands(rows["failure_probability"])
    for band, stated in rows["failure_probability"].groupby(banded, observed=True).mean().items():
        yield band, 100 * stated, *_rate(rows, banded == band, bootstrap)
