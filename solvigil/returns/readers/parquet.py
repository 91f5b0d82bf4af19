"""A Parquet file as a sheet, whose first row is the columns' names."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from solvigil import UserError
from solvigil.returns.readers import limits
from solvigil.returns.readers.sheet import Cells, Sheet, Stream


def read_parquet(file: str, content: bytes) -> Sheet:
    try:
        source = pq.ParquetFile(io.BytesIO(content))
        limits.check_cells(file, source.metadata.num_rows * source.metadata.num_columns)
        table = source.read()
    except (pa.ArrowException, OSError):
        raise UserError(f"{file} is cut short, encrypted or not Parquet. Export it again.") from None

    def rows() -> Iterator[list[Any]]:
        yield table.column_names
        for batch in table.to_batches(1000):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield ["" if cell is None or cell != cell else cell for cell in row]

    return Sheet(file, "", lambda: Cells(Stream(rows), table=table))
