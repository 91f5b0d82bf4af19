"""Any supported file as sheets."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import lazy_loader

from solvigil import UserError
from solvigil.returns.readers import limits
from solvigil.returns.readers.sheet import HEADER_ROWS, Cells, Sheet, Stream
from solvigil.returns.readers.workbook import read_workbook

# Every command reads the register through this module, and few need these.
bs4 = lazy_loader.load("bs4")
parquet = lazy_loader.load("solvigil.returns.readers.parquet", suppress_warning=True)

TEXT = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class File:
    """Read once, so that the bytes kept are the bytes that were loaded."""

    name: str
    content: bytes

    @classmethod
    def at(cls, path: Path) -> "File":
        if not path.is_file():
            raise UserError(f"{path} is {'a folder' if path.is_dir() else 'not there'}. Name a file.")
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise UserError(f"{path.name} is over the limit of {limits.MAX_FILE_BYTES >> 20} MB. Split it by period.")
        return cls(path.name, path.read_bytes())

    def sheets(self, encoding: str = "") -> list[Sheet]:
        suffix = Path(self.name).suffix.lower()
        if not self.content or self.content.isspace():
            raise UserError(f"{self.name} is empty. Save or download it again.")
        if suffix in TEXT:
            return [_text(self, encoding)]
        if suffix in WORKBOOKS:
            return read_workbook(self.name, self.content)
        if suffix == ".parquet":
            return [parquet.read_parquet(self.name, self.content)]
        raise UserError(f"{self.name} is not a type that Solvigil reads. Save it as .csv, .xlsx or .parquet.")


def _text(file: File, encoding: str) -> Sheet:
    decoded = bs4.UnicodeDammit(file.content, user_encodings=[encoding or "utf-8", "windows-1252"])
    text, content, encoding = decoded.unicode_markup or "", decoded.markup, decoded.original_encoding or "utf-8"
    if "\0" in text:
        raise UserError(f"{file.name} is not text, whatever its name says. Open it and save it as CSV.")
    start = text[:50_000]
    delimiter = max(",;\t|", key=lambda each: _regularity(start, each))

    def rows() -> Iterator[list[Any]]:
        lines = io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        width = 0
        try:
            for height, row in enumerate(reader, 1):
                width = max(width, len(row))
                limits.check_cells(file.name, height * width)
                yield row
        except csv.Error as error:
            raise UserError(
                f"{file.name}, line {reader.line_num}: {error}. A quote is open or the file was cut short."
            ) from None

    ends_abruptly = not text.endswith(("\n", "\r"))
    return Sheet(file.name, "", lambda: Cells(Stream(rows), text=content), False, delimiter, encoding, ends_abruptly)


def _regularity(start: str, delimiter: str) -> tuple[int, int]:
    """A decimal comma splits the rows of figures, but only the true delimiter also splits the header."""
    rows = list(islice(csv.reader(io.StringIO(start, newline=""), delimiter=delimiter), HEADER_ROWS))
    widths = [len(row) for row in rows]
    shaped = [row for row in rows if widths.count(len(row)) > 1] or rows  # a title may have commas of its own
    labels = [sum(bool(re.fullmatch(r"[^\W\d][^,;\t|]*", cell.strip())) for cell in row) for row in shaped]
    return max(labels, default=0), sum(width > 1 for width in widths)
