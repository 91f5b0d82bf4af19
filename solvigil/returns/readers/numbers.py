"""Whole columns of amounts. Arrow reads the usual forms, and `amounts` each distinct cell that is left."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solvigil import UserError
from solvigil.returns.options import Question
from solvigil.returns.readers import amounts
from solvigil.returns.readers.grid import Grid


class Holds(IntEnum):
    NOTHING = 0
    AMOUNT = 1
    NIL = 2
    ERROR = 3
    TEXT = 4
    DOUBTFUL_AMOUNT = 5


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray  # NaN where the cell has no amount
    holds: np.ndarray
    currency_signs: set[str]


def decimal_mark(grid: Grid, columns: list[int], rows: np.ndarray) -> str:
    def marked() -> Iterator[str]:
        for column in columns:
            cells = grid.columns[column].take(rows[~grid.is_number[rows, column]])
            cells = cells.filter(pc.invert(pc.ascii_is_decimal(cells)))
            for cell in cells.filter(pc.match_substring_regex(cells, "[.,]")):
                yield cell.as_py()

    return amounts.decimal_mark(marked(), grid.sheet.delimiter)


def read_numbers(grid: Grid, column: int, rows: np.ndarray, mark: str, blanks: list[str]) -> Numbers:
    cells = pc.ascii_trim_whitespace(grid.columns[column].take(rows))
    values, holds = np.full(len(rows), np.nan), np.zeros(len(rows), np.int8)
    is_plain = _mask(pc.ascii_is_decimal(cells)) | grid.is_number[rows, column]
    is_plain &= _mask(pc.greater(pc.binary_length(cells), 0))
    values[is_plain] = cells.filter(is_plain).cast(pa.float64()).to_numpy()

    rest = np.flatnonzero(~is_plain & _mask(pc.not_equal(cells, "")))
    if mark:
        group = "," if mark == "." else "."
        usual = rf"^-?(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d+)?$"
        is_usual = _mask(pc.match_substring_regex(cells.take(rest), usual))
        bare = pc.replace_substring(pc.replace_substring(cells.take(rest[is_usual]), group, ""), ",", ".")
        values[rest[is_usual]] = bare.cast(pa.float64()).to_numpy()
        rest = rest[~is_usual]
    values += 0.0  # only a dash is a negative zero
    holds[~np.isnan(values)] = Holds.AMOUNT
    rest = np.concatenate([rest, np.flatnonzero(np.abs(values) >= amounts.LARGEST)])

    distinct = cells.take(rest).dictionary_encode()
    texts, positions = distinct.dictionary.to_pylist(), distinct.indices.to_numpy()
    read = [_read_cell("" if text.strip() in blanks else text, mark) for text in texts]
    values[rest] = np.array([value for value, _ in read])[positions]
    holds[rest] = np.array([kind for _, kind in read])[positions]
    signs = {amounts.currency_sign(text) for text, (_, kind) in zip(texts, read, strict=True) if kind == Holds.AMOUNT}
    return Numbers(values, holds, signs - {""})


def refusal(grid: Grid, row: int, column: int, mark: str) -> UserError:
    """Why a cell is no amount."""
    cell, place = grid.columns[column][row].as_py(), grid.place(row, column)
    try:
        amounts.parse(cell, mark)
    except amounts.EitherMark as error:
        return Question(f"{place}: {error}", option="decimal", choices=".,")
    except ValueError as error:
        return UserError(f"{place}: {error}")
    raise AssertionError(f"{place} is an amount")


def _mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def _read_cell(text: str, mark: str) -> tuple[float, Holds]:
    if amounts.is_error(text):
        return math.nan, Holds.ERROR
    try:
        value = amounts.parse(text, mark)
    except ValueError:
        return math.nan, Holds.DOUBTFUL_AMOUNT if amounts.is_amount(text) else Holds.TEXT
    if math.isnan(value):
        return value, Holds.NOTHING
    return value, Holds.NIL if value == 0 and math.copysign(1, value) < 0 else Holds.AMOUNT
