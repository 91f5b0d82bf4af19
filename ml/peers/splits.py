"""Splits of a distance matrix into k groups, by Hartigan's method.

With no centres to average, a try costs microseconds. Enough tries find the same best split from any
seed, which a few restarts of DTW k-means do not.
"""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def _descend(squared: np.ndarray, labels: np.ndarray, k: int) -> float:
    """Move one insurer at a time while that lowers the within-group scatter, and return the scatter."""
    sizes, within, reach = np.zeros(k), np.zeros(k), np.zeros((k, len(labels)))
    for i, group in enumerate(labels):
        sizes[group] += 1
        within[group] += reach[group, i]
        reach[group] += squared[i]
    moved = True
    while moved:
        moved = False
        for i in range(len(labels)):
            own = best = labels[i]
            if sizes[own] == 1:
                continue
            saving = within[own] / sizes[own] - (within[own] - reach[own, i]) / (sizes[own] - 1) - 1e-12
            for group in range(k):
                cost = (within[group] + reach[group, i]) / (sizes[group] + 1) - within[group] / sizes[group]
                if group != own and cost < saving:
                    best, saving = group, cost
            if best != own:
                for group, sign in ((own, -1), (best, 1)):
                    sizes[group] += sign
                    within[group] += sign * reach[group, i]
                    for j in range(len(labels)):
                        reach[group, j] += sign * squared[i, j]
                labels[i], moved = best, True
    return (within / sizes).sum()


@njit(cache=True, nogil=True)
def _tries(squared: np.ndarray, k: int, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    labels, scatters = np.zeros((len(draws), len(squared)), np.int64), np.full(len(draws), np.inf)
    for attempt in range(len(draws)):
        nearest = squared[int(draws[attempt, 0] * len(squared))].copy()
        for group in range(1, k):  # k-means++
            weights = np.cumsum(nearest)
            if weights[-1] <= 0:
                return labels, scatters
            seed = squared[np.searchsorted(weights, draws[attempt, group] * weights[-1], side="right")]
            labels[attempt][seed < nearest] = group
            nearest = np.minimum(nearest, seed)
        if len(np.unique(labels[attempt])) == k:
            scatters[attempt] = _descend(squared, labels[attempt], k)
    return labels, scatters


def best_splits(
    squared: np.ndarray, k: int, tries: int, keep: int, random: np.random.Generator
) -> list[tuple[np.ndarray, float]]:
    """Up to `keep` different splits with their scatter, best first. None if there are not k distinct series."""
    labels, scatters = _tries(squared, k, random.random((tries, k)))
    distinct = np.unique(scatters.round(8), return_index=True)[1][:keep]
    return [(labels[index], float(scatters[index])) for index in distinct if np.isfinite(scatters[index])]
