"""DTW k-means: tslearn's algorithm on this package's kernels, started from medoids of the distance matrix."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from ml.peers.dtw import Packed, barycentre, distances_to, lengths_of
from ml.peers.splits import best_splits

with warnings.catch_warnings(action="ignore"):  # it remarks on a file format that is not used here
    from tslearn.clustering import TimeSeriesKMeans


@dataclass(frozen=True)
class Partition:
    labels: np.ndarray
    centres: np.ndarray
    inertia: float
    scatter: float = np.nan  # the same idea on the matrix, free of the noise in averaging


class _KMeans(TimeSeriesKMeans):
    def fit_series(self, series: np.ndarray, labels: np.ndarray) -> Partition | None:
        self._packed = Packed.of(series)
        self._averaged = labels
        self.fit(series)
        if self.cluster_centers_ is None or not np.isfinite(self.inertia_):
            return None
        return Partition(self.labels_, self.cluster_centers_, float(self.inertia_))

    def _transform(self, X: np.ndarray) -> np.ndarray:
        return distances_to(self.cluster_centers_, self._packed)

    def _update_centroids(self, X: np.ndarray) -> None:
        for group in range(self.n_clusters):
            members = self.labels_ == group
            if (members != (self._averaged == group)).any():
                self.cluster_centers_[group] = barycentre(X[members], self.cluster_centers_[group])
        self._averaged = self.labels_


def _stretched(series: np.ndarray) -> np.ndarray:
    """Centres span the whole window, so every insurer is compared over at least as many steps."""
    steps = np.linspace(0, lengths_of(series) - 1, series.shape[1], axis=1).round().astype(int)
    return np.take_along_axis(series, steps[:, :, None], axis=1)


def _centres(series: np.ndarray, squared: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each group's average, begun from its medoid."""
    members = np.eye(labels.max() + 1)[labels]
    medoids = _stretched(series[np.where(members > 0, squared @ members, np.inf).argmin(axis=0)])
    return np.array([barycentre(series[labels == group], medoid) for group, medoid in enumerate(medoids)])


def kmeans(series: np.ndarray, squared: np.ndarray, k: int, restarts: int, seed: int) -> Partition | None:
    """The best k-means from the best few splits of the squared distances, or None if there are not k groups."""
    tries = int(np.clip(20_000 // len(series), max(20, restarts), 500))
    splits = best_splits(squared, k, tries, restarts, np.random.default_rng([seed, k]))
    fits = [
        _KMeans(n_clusters=k, metric="dtw", init=_centres(series, squared, labels)).fit_series(series, labels)
        for labels, _ in splits
    ]
    best = min(filter(None, fits), key=lambda fit: fit.inertia, default=None)
    return best and replace(best, scatter=splits[0][1])
