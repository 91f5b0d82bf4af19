"""The sweep over k and seeds against a loop of tslearn's TimeSeriesKMeans, both on every core."""

import joblib
import numpy as np
from sklearn.metrics import silhouette_score
from tslearn.clustering import TimeSeriesKMeans
from tslearn.metrics import cdist_dtw

from benchmarks.timing import THREADS, compare, timed
from ml.peers.clustering import silhouette, sweep
from ml.peers.dtw import dtw_matrix

RESTARTS = 3


def plain(series: np.ndarray, ks: range) -> list[tuple[float, float]]:
    matrix = cdist_dtw(series, n_jobs=THREADS)
    models = (TimeSeriesKMeans(k, metric="dtw", n_init=RESTARTS, random_state=0) for k in ks)
    fits = joblib.Parallel(THREADS)(joblib.delayed(model.fit)(series) for model in models)
    return [(fit.inertia_, silhouette_score(matrix, fit.labels_, metric="precomputed")) for fit in fits]


def product(series: np.ndarray, ks: range) -> list[tuple[float, float]]:
    with joblib.parallel_config(n_jobs=THREADS):
        matrix = dtw_matrix(series)
        return [
            (fit.inertia, silhouette(matrix, fit.labels)) for fit in sweep(series, matrix**2, ks, RESTARTS, 0).values()
        ]


random = np.random.default_rng(7)
shapes = random.normal(size=(5, 41, 1)).cumsum(axis=1)
insurers = shapes[random.integers(5, size=300)] + 0.7 * random.normal(size=(300, 41, 1)).cumsum(axis=1)
for method in (plain, product):
    method(insurers[:20], range(2, 6))
(ours, found), (theirs, expected) = (
    timed(lambda method=method: method(insurers, range(2, 13))) for method in (product, plain)
)
excess = 100 * (np.array(found)[:, 0] / np.array(expected)[:, 0] - 1)
compare(
    "Clustering 300 x 41, k 2 to 12, 3 restarts",
    ours,
    theirs,
    "tslearn",
    f"inertia {excess.mean():+.1f}% on average, {excess.max():+.1f}% at worst",
)
assert excess.mean() <= 2
