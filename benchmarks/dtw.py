"""The DTW matrix against aeon, dtaidistance and tslearn, all on every core."""

import joblib
import numpy as np
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw, dtw_ndim
from tslearn.metrics import cdist_dtw

from benchmarks.timing import THREADS, compare, timed
from ml.peers.dtw import dtw_matrix


def case(count: int, channels: int, unequal: bool) -> None:
    random = np.random.default_rng(count)
    series = random.normal(size=(count, 41, channels)).cumsum(axis=1)
    lengths = random.integers(20, 42, count) if unequal else np.full(count, 41)
    ragged = [np.ascontiguousarray(row[:length]) for row, length in zip(series, lengths, strict=True)]
    series[np.arange(41) >= lengths[:, None]] = np.nan
    by_channel = (
        [np.ascontiguousarray(row.T) for row in ragged] if unequal else np.ascontiguousarray(series.transpose(0, 2, 1))
    )
    flat = [row.ravel() for row in ragged]
    rivals = {
        "aeon": lambda n: np.sqrt(dtw_pairwise_distance(by_channel[:n], n_jobs=THREADS)),
        "dtaidistance": lambda n: (
            dtw.distance_matrix_fast(flat[:n]) if channels == 1 else dtw_ndim.distance_matrix_fast(ragged[:n])
        ),
        "tslearn": lambda n: cdist_dtw(series[:n], n_jobs=THREADS),
    }
    for rival in rivals.values():
        rival(10)
    # The fastest on 600 series runs the whole case.
    best = min(rivals, key=lambda name: timed(lambda: rivals[name](600))[0])
    theirs, expected = timed(lambda: rivals[best](count), 3 if count <= 600 else 1)
    with joblib.parallel_config(n_jobs=THREADS):
        dtw_matrix(series[:100])
        ours, matrix = timed(lambda: dtw_matrix(series), 3)
    gap = np.abs(matrix[:300, :300] - rivals["tslearn"](300)).max()
    assert gap < 1e-9 and np.allclose(matrix, expected)
    compare(
        f"DTW {count} x 41 x {channels}{', unequal lengths' * unequal}", ours, theirs, best, f"{gap:.0e} from tslearn"
    )


for size in (600, 3000):
    for shape in ((1, False), (1, True), (3, False)):
        case(size, *shape)
