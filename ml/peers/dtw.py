"""Dynamic time warping over observed periods, equal to tslearn's and several times faster.

One alignment is a chain of dependent steps, so it cannot use vector instructions. Many alignments side
by side can: series are packed into blocks whose last axis holds one series in each lane.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ml.parallel import in_threads

LANES = 64
ROWS_PER_JOB = 256


def close_gaps(series: np.ndarray) -> np.ndarray:
    """Move each series' observed periods to the front, leaving NaN only as tslearn's trailing padding."""
    order = np.argsort(np.isnan(series[:, :, 0]), axis=1, kind="stable")
    return np.take_along_axis(series, order[:, :, None], axis=1)


@dataclass(frozen=True)
class Packed:
    blocks: np.ndarray  # (blocks, periods, channels, lanes)
    lengths: np.ndarray

    @classmethod
    def of(cls, series: np.ndarray) -> "Packed":
        count, periods, channels = series.shape
        padded = np.zeros((-(-count // LANES) * LANES, periods, channels))
        padded[:count] = np.nan_to_num(series)
        blocks = padded.reshape(-1, LANES, periods, channels).transpose(0, 2, 3, 1)
        return cls(np.ascontiguousarray(blocks), lengths_of(series))


def lengths_of(series: np.ndarray) -> np.ndarray:
    return (~np.isnan(series[:, :, 0])).sum(axis=1)


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def _accumulate(series: np.ndarray, block: np.ndarray, lanes: int, table: np.ndarray) -> np.ndarray:
    """Fill the cumulative costs of one series against a block, and return the last row.

    The table's rows are reused in turn, so two are enough unless the path is wanted.
    """
    periods, channels = block.shape[:2]
    cost = np.zeros(lanes)
    table[0] = np.inf
    table[0, 0] = 0.0
    for i in range(len(series)):
        above, row = table[i % len(table)], table[(i + 1) % len(table)]
        row[0] = np.inf
        last = series[i, channels - 1]
        for j in range(periods):
            for channel in range(channels - 1):
                value, others = series[i, channel], block[j, channel]
                for lane in range(lanes):
                    cost[lane] = (value - others[lane]) ** 2 + (cost[lane] if channel else 0.0)
            others, diagonal, up, left, here = block[j, channels - 1], above[j], above[j + 1], row[j], row[j + 1]
            for lane in range(lanes):
                here[lane] = cost[lane] + (last - others[lane]) ** 2 + min(diagonal[lane], up[lane], left[lane])
    return table[len(series) % len(table)]


@njit(cache=True, nogil=True)
def _distances(
    rows: np.ndarray, row_lengths: np.ndarray, blocks: np.ndarray, lengths: np.ndarray, stops: np.ndarray
) -> np.ndarray:
    """Each row's distance to the packed series before its stop."""
    distances = np.zeros((len(rows), len(lengths)))
    table = np.empty((2, blocks.shape[1] + 1, LANES))
    for index in range(len(blocks)):
        start = index * LANES
        longest = lengths[start : start + LANES].max()
        for i in range(len(rows)):
            lanes = min(LANES, stops[i] - start)
            if lanes > 0:
                last = _accumulate(rows[i, : row_lengths[i]], blocks[index, :longest], lanes, table)
                for lane in range(lanes):
                    distances[i, start + lane] = np.sqrt(last[lengths[start + lane], lane])
    return distances


@njit(cache=True, nogil=True)
def _barycentre(centre: np.ndarray, blocks: np.ndarray, lengths: np.ndarray, steps: int, tol: float) -> np.ndarray:
    table = np.empty((len(centre) + 1, blocks.shape[1] + 1, LANES))
    previous = np.inf
    for _ in range(steps):
        sums, counts, cost = np.zeros_like(centre), np.zeros((len(centre), 1)), 0.0
        for index in range(len(blocks)):
            lanes = min(LANES, len(lengths) - index * LANES)
            _accumulate(centre, blocks[index], lanes, table)
            for lane in range(lanes):
                i, j = len(centre), lengths[index * LANES + lane]
                cost += table[i, j, lane] / len(lengths)
                while i > 0:
                    for channel in range(centre.shape[1]):
                        sums[i - 1, channel] += blocks[index, j - 1, channel, lane]
                    counts[i - 1, 0] += 1
                    diagonal, up, left = table[i - 1, j - 1, lane], table[i - 1, j, lane], table[i, j - 1, lane]
                    if diagonal <= up and diagonal <= left:
                        i, j = i - 1, j - 1
                    elif up <= left:
                        i -= 1
                    else:
                        j -= 1
        centre = sums / counts
        if previous - cost < tol:
            break
        previous = cost
    return centre


def barycentre(members: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Petitjean's DTW average, with tslearn's limits on steps and tolerance."""
    packed = Packed.of(members)
    return _barycentre(np.ascontiguousarray(start), packed.blocks, packed.lengths, 30, 1e-5)


def distances_to(centres: np.ndarray, packed: Packed) -> np.ndarray:
    """Distances shaped (series, centres)."""
    stops = np.full(len(centres), len(packed.lengths))
    return _distances(np.ascontiguousarray(centres), lengths_of(centres), packed.blocks, packed.lengths, stops).T


def _lower_rows(series: np.ndarray, start: int) -> np.ndarray:
    packed = Packed.of(series)
    stops = np.arange(start, len(series))
    return _distances(series[start:], packed.lengths[start:], packed.blocks, packed.lengths, stops)


def dtw_matrix(series: np.ndarray, per_period: bool = False) -> np.ndarray:
    """All pairwise distances of gap-free series shaped (insurers, periods, channels).

    With `per_period`, each distance is restated for a full window, so that two short histories do not
    look close merely for having fewer periods in which to differ.
    """
    lengths = lengths_of(series)
    order = np.argsort(lengths, kind="stable")  # like lengths share a block, so few lanes idle
    ordered = np.ascontiguousarray(series[order], dtype=float)
    step = min(ROWS_PER_JOB, max(LANES, len(series) // 8))
    starts = range(0, len(series), step)[::-1]
    matrix = np.zeros((len(series), len(series)))
    parts = in_threads(_lower_rows, [(ordered[: start + step], start) for start in starts], "Distances")
    for start, part in zip(starts, parts, strict=True):
        matrix[start : start + step, : part.shape[1]] = part
    matrix += matrix.T
    if lengths.min() < lengths.max():
        rank = np.argsort(order)
        matrix = matrix[rank][:, rank]
    return matrix * np.sqrt(series.shape[1] / np.maximum.outer(lengths, lengths)) if per_period else matrix
