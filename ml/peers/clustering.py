"""How many groups there are, who is in them, and how firmly."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import squareform

from ml import NotEnoughData
from ml.parallel import in_threads
from ml.peers.kmeans import Partition, kmeans
from ml.peers.splits import best_splits

MAX_RESAMPLE = 300
OUTLIER = -1


@dataclass(frozen=True)
class Clustering:
    labels: np.ndarray
    centres: np.ndarray
    stability: np.ndarray
    sweep: pd.DataFrame


def linkage_order(matrix: np.ndarray) -> np.ndarray:
    return hierarchy.leaves_list(hierarchy.linkage(squareform(matrix, checks=False), "complete"))


def silhouette(matrix: np.ndarray, labels: np.ndarray) -> float:
    """Rousseeuw's mean silhouette, from one product of the matrix instead of a pass for each insurer."""
    members = np.eye(labels.max() + 1)[labels]
    sizes, sums = members.sum(axis=0), matrix @ members
    own = (sums * members).sum(axis=1) / np.maximum(sizes[labels] - 1, 1)
    other = np.where((members > 0) | (sizes == 0), np.inf, sums / np.maximum(sizes, 1)).min(axis=1)
    return float(np.mean(np.where(sizes[labels] > 1, (other - own) / np.maximum(np.maximum(own, other), 1e-300), 0)))


def sweep(series: np.ndarray, squared: np.ndarray, ks: range, restarts: int, seed: int) -> dict[int, Partition]:
    fits = in_threads(kmeans, [(series, squared, k, restarts, seed) for k in ks], "Groups")
    return {k: fit for k, fit in zip(ks, fits, strict=True) if fit}


def _stability(squared: np.ndarray, fit: Partition, seed: int) -> np.ndarray:
    """The share of resampled markets in which each insurer lands in its own group."""
    random, k, count = np.random.default_rng(seed), len(fit.centres), len(squared)
    resamples, kept = int(np.clip(20_000 // count, 50, 1000)), np.zeros(count)
    for _ in range(resamples):
        some = random.permutation(count)[: min(round(0.8 * count), MAX_RESAMPLE)]
        rows = squared[some]
        for split, _ in best_splits(np.ascontiguousarray(rows[:, some]), k, 10, 1, random):
            weights = np.eye(k)[split] / np.bincount(split)
            mean_distance = weights.T @ rows
            # Less half a group's own spread, the mean squared distance to its members is that to its centre.
            labels = (mean_distance - (mean_distance[:, some] * weights.T).sum(axis=1, keepdims=True) / 2).argmin(
                axis=0
            )
            overlap = np.bincount(k * labels + fit.labels, minlength=k * k).reshape(k, k)
            kept += linear_sum_assignment(overlap, maximize=True)[1][labels] == fit.labels
    return kept / resamples


def _outliers(matrix: np.ndarray) -> np.ndarray:
    """Insurers so far from even their nearest peer that k-means would spend a group on each."""
    nearest = np.partition(matrix, 1, axis=1)[:, 1]
    return nearest > max(np.median(matrix), 3 * np.median(nearest))


def cluster(
    series: np.ndarray, matrix: np.ndarray, *, k: int, max_k: int, restarts: int, lone_groups: bool, seed: int
) -> Clustering:
    """Group by DTW k-means. With k = 0, choose it by silhouette, elbow and stability together."""
    inside = np.ones(len(series), bool) if lone_groups else ~_outliers(matrix)
    own, distances = series[inside], matrix[np.ix_(inside, inside)]
    squared = distances**2
    largest = min(max(max_k, k), len(own) - 1 if lone_groups else max(len(own) // 3, k))
    fits = sweep(own, squared, range(1, min(largest + (not k), len(own) - 1) + 1), restarts, seed)
    table = pd.DataFrame(
        [(n, silhouette(distances, fit.labels), fit.inertia) for n, fit in fits.items() if n > 1],
        columns=["k", "silhouette", "inertia"],
    ).set_index("k")
    # The elbow is where one more group stops paying: the fall in scatter up to k, less the fall after it.
    scatter = np.log(pd.Series({n: fit.scatter for n, fit in fits.items()}) + 1e-12)
    table["elbow"] = (scatter.shift(1) - 2 * scatter + scatter.shift(-1)).reindex(table.index)
    table = table[table.index <= largest]
    candidates = [
        n for n in table.index if (n == k if k else (np.bincount(fits[n].labels) > 1).sum() == n or lone_groups)
    ]
    candidates = candidates or ([] if k else list(table.index[:1]))
    if not candidates:
        raise NotEnoughData(
            f"the {len(series)} insurers' trajectories do not fall into {k or 'two or more'} distinct groups"
        )
    stable = dict(
        zip(
            candidates, in_threads(_stability, [(squared, fits[n], seed) for n in candidates], "Stability"), strict=True
        )
    )
    table["stability"] = pd.Series({n: shares.mean() for n, shares in stable.items()})
    table["merit"] = table["stability"] * (table["silhouette"] + table["elbow"].fillna(0) / 2)
    chosen = int(table["merit"].idxmax())
    table["chosen"] = table.index == chosen

    labels, stability = np.full(len(series), OUTLIER), np.full(len(series), np.nan)
    labels[inside], stability[inside] = fits[chosen].labels, stable[chosen]
    if not lone_groups:
        lone = np.isin(labels, np.flatnonzero(np.bincount(fits[chosen].labels) == 1))
        labels[lone], stability[lone] = OUTLIER, np.nan
    return Clustering(labels, fits[chosen].centres, stability, table.reset_index())
