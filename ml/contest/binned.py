"""A random forest's importances on inputs cut into a few bins. Boruta asks for them thirty times in each fit."""

import numpy as np
from numba import njit
from scipy.stats import rankdata

BINS = 16
TREES = 16  # Boruta counts hits over many rounds, so each round can be rough
DEPTH = 5
SAMPLED = 0.632  # the share of rows that a bootstrap holds


def cut(inputs: np.ndarray) -> np.ndarray:
    """Each value's bin by its rank, so that a rare value at either end has a bin of its own."""
    return (BINS * (rankdata(inputs, axis=0) - 0.5) / len(inputs)).astype(np.uint8)


def forest(bins: np.ndarray, target: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """How much squared error the splits on each column remove."""
    columns = np.ascontiguousarray(bins.T, np.uint8)
    return _gains(columns, target - target.mean(), random.randint(2**31 - 1))


@njit(cache=True, nogil=True)
def _best_cut(column: np.ndarray, target: np.ndarray, rows: np.ndarray) -> tuple[float, int]:
    """The gain of the best split of these rows, and the last bin on its left."""
    sums, counts = np.zeros(BINS), np.zeros(BINS, np.int64)
    for row in rows:
        sums[column[row]] += target[row]
        counts[column[row]] += 1
    total, left_sum, left_count = sums.sum(), 0.0, 0
    best_gain, best_bin = 0.0, 0
    for last in range(BINS - 1):
        left_sum, left_count = left_sum + sums[last], left_count + counts[last]
        right_count = len(rows) - left_count
        if left_count and right_count:
            gap = left_sum / left_count - (total - left_sum) / right_count
            gain = gap**2 * left_count * right_count / len(rows)
            if gain > best_gain:
                best_gain, best_bin = gain, last
    return best_gain, best_bin


@njit(cache=True, nogil=True)
def _gains(columns: np.ndarray, target: np.ndarray, seed: int) -> np.ndarray:
    np.random.seed(seed)  # Numba's own generator, of which each thread has one
    gains, order = np.zeros(len(columns)), np.arange(len(columns))
    for _ in range(TREES):
        nodes = [(np.flatnonzero(np.random.random(len(target)) < SAMPLED).astype(np.uint32), 1)]
        while nodes:
            rows, depth = nodes.pop()
            best_gain, best_bin, best = 1e-12, 0, -1  # rounding gives equal outcomes a gain of less
            np.random.shuffle(order)
            for candidate in order[: max(1, len(columns) // 3)]:
                gain, last = _best_cut(columns[candidate], target, rows)
                if gain > best_gain:
                    best_gain, best_bin, best = gain, last, candidate
            if best >= 0:
                gains[best] += best_gain
                if depth < DEPTH:
                    goes_left = columns[best][rows] <= best_bin
                    nodes += [(rows[goes_left], depth + 1), (rows[~goes_left], depth + 1)]
    return gains
