"""Finding the rows of a matrix that are the sum of others, whatever their labels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

ROUNDING = 0.005  # the most by which rounded parts may miss their total, as a share of it
LABELLED_ROUNDING = 0.02
AGREEMENT = 0.8  # the share of the columns that must add up
_COLUMNS_WEIGHED = 20


@dataclass(frozen=True)
class Sum:
    row: int
    is_whole: bool  # it covers every row that is no total
    columns: int  # that add up
    # The digits that agree, by the largest part's share. Columns in proportion are the same evidence twice.
    evidence: dict[float, float]

    @property
    def digits(self) -> float:
        return sum(self.evidence.values())


def needed_digits(is_whole: bool, rows: int = 1) -> float:
    """How many digits must agree to rule out chance. A run of rows could have been any of very many."""
    return 3 if is_whole else 2.5 + 2 * math.log10(rows)


def find_sums(values: np.ndarray, is_part: np.ndarray, is_hinted: np.ndarray, is_suspect: np.ndarray) -> list[Sum]:
    """Each suspect row that equals the parts just above it, those just below it, or all the others.

    A sum that its label hints at, or that chance cannot explain, is no part of a larger one.
    """
    is_part = is_part.copy()
    amounts = np.nan_to_num(values)
    is_filled = amounts.any(axis=1)
    # One number for each row finds the candidates. Either may hide one, through a zero or through a blank.
    probes = [amounts[:, np.count_nonzero(amounts, axis=0).argmax()], amounts.sum(axis=1)]
    found: dict[int, Sum] = {}
    tried: set[tuple[int, int, int, int]] = set()
    searching = True
    while searching:
        searching = False
        parts = np.flatnonzero(is_part & is_filled)
        for row, run in _candidates(probes, parts, is_hinted, values.shape[1]):
            attempt = row, run[0], run[-1], len(run)
            if not is_suspect[row] or attempt in tried:
                continue
            tried.add(attempt)
            if total := _weigh(row, values[row], amounts[run], is_hinted[row], len(run) == len(parts) - 1):
                if row not in found or total.is_whole:
                    found[row] = total
                if is_hinted[row] or total.digits >= needed_digits(total.is_whole, len(values)):
                    found[row], is_part[row], searching = total, False, True
                    break
    return list((found | _confirmed(values, is_part, is_suspect, found)).values())


def _confirmed(
    values: np.ndarray, is_part: np.ndarray, is_suspect: np.ndarray, found: dict[int, Sum]
) -> dict[int, Sum]:
    """Sums that may be chance are subtotals after all, if the grand total adds up only without them."""
    doubtful = [row for row in found if is_part[row] and not found[row].is_whole]
    if not doubtful:
        return {}
    amounts = np.nan_to_num(values)
    for grand in np.argsort(-np.abs(amounts).sum(axis=1), kind="stable")[:2].tolist():
        subtotals = [row for row in doubtful if row != grand]
        is_left = is_part.copy()
        is_left[[grand, *subtotals]] = False
        total = _weigh(grand, values[grand], amounts[is_left], is_hinted=False, is_whole=True)
        if subtotals and total and (not is_part[grand] or (is_suspect[grand] and total.digits >= needed_digits(True))):
            return {grand: total} | {row: replace(found[row], evidence={0: math.inf}) for row in subtotals}
    return {}


def _candidates(
    probes: list[np.ndarray], parts: np.ndarray, is_hinted: np.ndarray, width: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Rows whose probe is near the sum of a run of others: first those of hinted rows, and longer runs first."""
    for hinted in (True, False):
        for probe in probes:
            size = np.abs(probe[parts])
            slack = np.minimum(len(parts) * width / 2, size * (LABELLED_ROUNDING if hinted else ROUNDING)) + size * 1e-9
            is_wanted = (is_hinted[parts] == hinted) & (size > 0)
            if not is_wanted.any():
                continue
            for step in (1, -1):
                ordered = parts[::step]
                for position, start in _runs(probe[ordered], slack[::step], is_wanted[::step]):
                    if position - start >= (1 if hinted else 2):
                        yield ordered[position], ordered[start:position]
            is_half = np.abs(probe[parts].sum() - 2 * probe[parts]) <= slack
            for half in np.flatnonzero(is_wanted & is_half & (len(parts) > 2)):
                yield parts[half], np.delete(parts, half)


def _runs(amounts: np.ndarray, slack: np.ndarray, is_wanted: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each position whose amount is that of the run from `start` up to it."""
    before = np.cumsum(amounts) - amounts
    order = np.argsort(before, kind="stable")
    low = np.searchsorted(before[order], before - amounts - slack, "left")
    high = np.searchsorted(before[order], before - amounts + slack, "right")
    for position in np.flatnonzero(is_wanted & (high > low)):
        for start in np.sort(order[low[position] : high[position]])[:5]:
            yield int(position), start


def _weigh(row: int, total: np.ndarray, parts: np.ndarray, is_hinted: bool, is_whole: bool) -> Sum | None:
    counts, size = np.count_nonzero(parts, axis=0), np.abs(total)
    gaps = np.abs(parts.sum(axis=0) - total)
    is_stated = ~np.isnan(total) & ((total != 0) | (counts > 0))
    slack = np.minimum(np.maximum(counts, 2) / 2, size * (LABELLED_ROUNDING if is_hinted else ROUNDING))
    agrees = is_stated & (gaps <= slack + size * 1e-9)
    if agrees.sum() < (0.5 if is_hinted else AGREEMENT) * is_stated.sum() or not (is_hinted or any(counts[agrees] > 1)):
        return None
    evidence = {}
    for column in np.flatnonzero(agrees & (counts > 1) & (size > 0))[:_COLUMNS_WEIGHED]:
        magnitudes = np.abs(parts[:, column])
        share, count = round(magnitudes.max() / magnitudes.sum(), 3), counts[column]
        if share == round(1 / count, 3) or (count, share) == (2, 0.667):
            continue  # 100, 200 and 300 are as likely three round numbers
        digits = len(f"{size[column]:.8e}".split("e")[0].replace(".", "").rstrip("0"))
        closeness = math.log10(size[column] / max(3 * gaps[column], size[column] * 1e-9))
        evidence[share] = min(digits, closeness) + (min(count - 2, 3) if is_whole else 0)
    return Sum(row, is_whole, int(agrees.sum()), evidence)
