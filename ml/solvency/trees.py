"""Extremely randomised trees for an outcome in ordered bands. They give the chance of each band or a lower one.

They are scikit-learn's ExtraTreesRegressor with a yes or no for each band's upper edge. That estimator adds up every
edge for every row at every trial split. Counting the rows of each band is enough, and several times faster.
"""

import numpy as np
from numba import njit

COLUMN, CUT, LEFT = 0, 1, 2  # of a node's split. The right child follows the left, and a leaf has neither

Forest = tuple[np.ndarray, np.ndarray, int]  # each node's split, each leaf's chances, and how many nodes are roots


def _bytes(ranks: np.ndarray) -> np.ndarray:
    return np.rint(255 * ranks).astype(np.uint8)


def grow(ranks: np.ndarray, band: np.ndarray, edges: int, trees: int, leaf: int, seed: int) -> Forest:
    """`ranks` lie from 0 to 1, and `band` from 0 to `edges`. A split is the best random cut in half the columns."""
    order = np.argsort(band, kind="stable")  # every node's rows keep it
    columns = np.ascontiguousarray(_bytes(ranks[order]).T)
    return *_grow(columns, band[order].astype(np.uint8), edges, trees, leaf, seed), trees


def chances(forest: Forest, ranks: np.ndarray) -> np.ndarray:
    """For each row and each edge, the chance that the outcome is under the edge."""
    return _chances(*forest, np.ascontiguousarray(_bytes(ranks)))


@njit(cache=True, nogil=True)
def _score(values: np.ndarray, cut: int, ends: np.ndarray, leaf: int) -> float:
    """Higher as the split leaves less squared error, and zero if a side is too small. Bands end at `ends`."""
    left, left_squares, right_squares, start = 0, 0, 0, 0
    for end in ends:
        left_squares += left**2
        right_squares += (start - left) ** 2
        for value in values[start:end]:
            left += value <= cut
        start = end
    right = len(values) - left
    return left_squares / left + right_squares / right if min(left, right) >= leaf else 0.0


@njit(cache=True, nogil=True)
def _split(columns: np.ndarray, rows: np.ndarray, ends: np.ndarray, leaf: int) -> tuple[int, int]:
    """The best column and cut, or a column of -1."""
    best_score, best_column, best_cut = 0.0, -1, 0
    values, tries = np.empty(len(rows), np.uint8), max(1, len(columns) // 2)
    for number in range(len(columns)):
        if np.random.random() * (len(columns) - number) >= tries:
            continue
        tries -= 1
        column, low, high = columns[number], 255, 0
        for place in range(len(rows)):
            values[place] = value = column[rows[place]]
            low, high = min(low, value), max(high, value)
        cut = int(low + np.random.random() * (high - low))
        score = _score(values, cut, ends, leaf)
        if score > best_score:
            best_score, best_column, best_cut = score, number, cut
    return best_column, best_cut


@njit(cache=True, nogil=True)
def _grow(
    columns: np.ndarray, band: np.ndarray, edges: int, trees: int, leaf: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    np.random.seed(seed)  # Numba's own generator, of which each thread has one
    most = trees * (1 + 2 * len(band) // leaf)
    splits, shares = np.zeros((most, 3), np.int32), np.zeros((most, edges), np.float32)
    waiting, nodes = [(root, np.arange(len(band), dtype=np.uint32)) for root in range(trees)], trees
    while waiting:
        node, rows = waiting.pop()
        ends = np.zeros(edges + 1, np.int64)
        for row in rows:
            ends[band[row]] += 1
        for edge in range(edges):
            ends[edge + 1] += ends[edge]
        is_mixed = len(rows) >= 2 * leaf and band[rows[0]] != band[rows[-1]]
        column, cut = _split(columns, rows, ends, leaf) if is_mixed else (-1, 0)
        if column < 0:
            for edge in range(edges):
                shares[node, edge] = ends[edge] / len(rows)
        else:
            is_left = columns[column][rows] <= cut
            splits[node, COLUMN], splits[node, CUT], splits[node, LEFT] = column, cut, nodes
            waiting.append((nodes, rows[is_left]))
            waiting.append((nodes + 1, rows[~is_left]))
            nodes += 2
    return splits[:nodes], shares[:nodes]


@njit(cache=True, nogil=True)
def _chances(splits: np.ndarray, shares: np.ndarray, trees: int, rows: np.ndarray) -> np.ndarray:
    total = np.zeros((len(rows), shares.shape[1]))
    for root in range(trees):
        for row in range(len(rows)):
            node = root
            while splits[node, LEFT]:
                node = splits[node, LEFT] + (rows[row, splits[node, COLUMN]] > splits[node, CUT])
            for edge in range(shares.shape[1]):
                total[row, edge] += shares[node, edge]
    return total / trees
