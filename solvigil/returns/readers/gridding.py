"""A sheet's cells as a grid, from text, a workbook or Parquet."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from solvigil import UserError
from solvigil.returns.readers import limits
from solvigil.returns.readers.grid import Grid
from solvigil.returns.readers.sheet import Sheet

_CHUNK_ROWS = 2048

Chunk = tuple[list[pa.Array], list[int]]  # the columns of some rows, and each row's length in the file


def grid_of(sheet: Sheet) -> Grid:
    if sheet.cells.table is not None:
        return _from_table(sheet)
    if not sheet.delimiter:
        return _from_workbook(sheet)
    # Arrow is four times as quick, but takes only rows of one length, and overlooks an open or indented quote.
    text = sheet.cells.text
    if text.count(b'"') % 2 == 0 and b' "' not in text and sheet.encoding in ("utf-8", "ascii"):
        with suppress(pa.ArrowInvalid):
            return _joined(sheet, _regular_chunks(sheet))
    return _joined(sheet, _ragged_chunks(sheet))


def _regular_chunks(sheet: Sheet) -> Iterator[Chunk]:
    names = [str(index) for index, _ in enumerate(next(iter(sheet.cells.rows), []))] or ["0"]
    batches = pyarrow.csv.open_csv(
        pa.BufferReader(sheet.cells.text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=sheet.delimiter, newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    height = 0
    for batch in batches:
        height += len(batch)
        limits.check_cells(sheet.file, height * len(names))
        yield batch.columns, [len(names)] * len(batch)


def _ragged_chunks(sheet: Sheet) -> Iterator[Chunk]:
    rows = iter(sheet.cells.rows)
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        lengths = list(map(len, chunk))
        width = max(lengths)
        padded = [row if len(row) == width else row + [""] * (width - len(row)) for row in chunk]
        cells = pa.array(padded, pa.list_(pa.string())).values
        yield [cells.take(np.arange(index, len(cells), width)) for index in range(width)], lengths


def _joined(sheet: Sheet, chunks: Iterable[Chunk]) -> Grid:
    pieces: list[list[pa.Array]] = []
    lengths: list[int] = []
    for columns, own_lengths in chunks:
        pieces += [[pa.repeat("", len(lengths))] for _ in columns[len(pieces) :]]
        for piece, column in zip_longest(pieces, columns, fillvalue=pa.repeat("", len(own_lengths))):
            piece.append(column)
        lengths += own_lengths
    whole = []
    while pieces:  # one at a time, to hold no second copy
        whole.append(pa.concat_arrays(pieces.pop(0)))
    pa.default_memory_pool().release_unused()
    return Grid(sheet, whole, np.broadcast_to(False, (len(lengths), len(whole))), np.array(lengths), [])


def _from_workbook(sheet: Sheet) -> Grid:
    rows = sheet.cells.rows
    columns = list(zip_longest(*rows, fillvalue=""))
    is_number = np.array([[type(cell) in (int, float) for cell in column] for column in columns], bool)
    texts = [pa.array([_as_text(cell) for cell in column], pa.string()) for column in columns]
    shape = len(columns), len(rows)
    return Grid(sheet, texts, is_number.reshape(shape).T, np.full(len(rows), len(columns)), sheet.cells.merges)


def _as_text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell)


def _from_table(sheet: Sheet) -> Grid:
    table = sheet.cells.table
    texts, is_number = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        kind = column.type
        cells = pa.nulls(len(column), pa.string()) if pa.types.is_nested(kind) else column.combine_chunks()
        try:
            texts.append(pa.concat_arrays([pa.array([name]), cells.cast(pa.string()).fill_null("")]))
        except pa.ArrowException:
            raise UserError(
                f"{sheet.file}: the column '{name}' holds neither text nor numbers. Leave it out."
            ) from None
        is_number.append(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))
    height = len(table) + 1
    return Grid(
        sheet, texts, np.broadcast_to(np.array(is_number), (height, len(texts))), np.full(height, len(texts)), []
    )
