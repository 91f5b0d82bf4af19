"""The month in which each figure's period ends."""

from collections.abc import Callable

import numpy as np

from solvigil import UserError
from solvigil.config.periods import Period, PeriodReader, TwoReadings
from solvigil.returns.options import Question
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.grid import Coded
from solvigil.returns.readers.known import KnownInsurers
from solvigil.returns.readers.layout import Shape

MONTHS = range(1, 13)


def read_period(reader: PeriodReader, label: str, place: str) -> Period:
    if not label:
        raise UserError(f"{place}: these figures have no period. Fill it in.")
    try:
        return reader.read(label)
    except TwoReadings as doubt:
        patterns = " or ".join(f"'{pattern}'" for pattern in doubt.patterns)
        message = f"{place}: {doubt} Or say which with --period-pattern {patterns}."
        raise Question(message, option="period_pattern", choices=doubt.patterns) from None
    except ValueError as error:
        raise Question(f"{place}: {error} Or describe it with --period-pattern.", option="period_pattern") from None


def last_months(
    labels: Coded,
    names: Coded,
    reader: PeriodReader,
    place: Callable[[int], str],
    shape: Shape,
    register: KnownInsurers,
    batch: Batch,
) -> tuple[np.ndarray, Coded]:
    """Each record's month as 12 * year + 0..11, and how its period was written."""
    firsts = np.unique(labels.codes, return_index=True)[1]
    periods = [read_period(reader, label, place(first)) for label, first in zip(labels.labels, firsts, strict=True)]
    months = np.array([period.last_month() for period in periods], np.int32)[labels.codes]
    written = Coded(labels.codes, periods).map(lambda period: period.written)
    # In a market with its own year end, a bare year is the fiscal year that ends in it.
    is_fiscal = [period.is_fiscal or (period.written == "year" and bool(shape.year_end)) for period in periods]
    if any(is_fiscal):
        year_ends = np.array([register.year_end(name) or shape.year_end for name in names.labels])[names.codes]
        is_open = np.array([period.needs_year_end for period in periods])[labels.codes] & (year_ends == 0)
        if is_open.any():
            record = int(is_open.argmax())
            raise Question(
                f"{place(record)}: '{labels.at(record)}' is in a fiscal year, and nothing says when that ends for "
                f"{names.at(record)}. Give the month with --year-end, as in --year-end 3, or in the register.",
                option="year_end",
                choices=MONTHS,
            )
        is_moved = np.array(is_fiscal)[labels.codes]
        if (is_moved & (year_ends == 0)).any():
            batch.note("fiscal years read as ending in December. Give another month with --year-end or in the register")
        months -= np.where(is_moved & (year_ends > 0), 12 - year_ends, 0).astype(np.int32)
    return months, written
