"""Any supported file as sheets of cells, within the stated limits."""

import csv
import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from solvigil import UserError

MAX_FILE_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_CELLS = 100_000_000
HEADER_ROWS = 50

TEXT = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

Rows = list[list[Any]]


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


@dataclass
class Sheet:
    file: str
    name: str
    read: Callable[[], Rows]
    hidden: bool = False
    delimiter: str = ""
    ends_abruptly: bool = False
    transposed: bool = False

    @cached_property
    def rows(self) -> Rows:
        """Every row from the first, with "" for an empty cell."""
        return self.read()

    @property
    def prefix(self) -> str:
        return f"{self.file}!{self.name}!" if self.name else f"{self.file}!"

    def place(self, row: int, column: int) -> str:
        row, column = (column, row) if self.transposed else (row, column)
        return f"{self.prefix}{column_letter(column)}{row + 1}"

    def turned(self) -> "Sheet":
        """The sheet with its columns as rows. Places still name the cells as they stand in the file."""
        return replace(self, read=lambda: [list(cells) for cells in zip(*self.rows, strict=True)], transposed=True)

    def texts(self, rows: slice = slice(None)) -> list[str]:
        return [cell for row in self.rows[rows] for cell in row if isinstance(cell, str) and cell]


@dataclass(frozen=True)
class File:
    """Read once, so that the bytes kept are the bytes that were loaded."""

    name: str
    content: bytes

    @classmethod
    def at(cls, path: Path) -> "File":
        if not path.is_file():
            raise UserError(f"{path} is {'a folder' if path.is_dir() else 'not there'}. Name a file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path.name} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it by period.")
        return cls(path.name, path.read_bytes())

    def sheets(self, encoding: str = "") -> list[Sheet]:
        suffix = Path(self.name).suffix.lower()
        if not self.content.strip():
            raise UserError(f"{self.name} is empty. Save or download it again.")
        if suffix in TEXT:
            return [_text(self, encoding)]
        if suffix in WORKBOOKS:
            return _workbook(self)
        if suffix == ".parquet":
            return [_parquet(self)]
        raise UserError(f"{self.name} is not a type that Solvigil reads. Save it as .csv, .xlsx or .parquet.")


def _text(file: File, encoding: str) -> Sheet:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(file.content, user_encodings=[encoding or "utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise UserError(f"{file.name} is not text, whatever its name says. Open it and save it as CSV.")

    def regularity(delimiter: str) -> tuple[int, int]:
        # A decimal comma splits the rows of figures, but only the true delimiter also splits the header.
        start = list(csv.reader(io.StringIO(text[:50_000], newline=""), delimiter=delimiter))[:HEADER_ROWS]
        labels = [sum(bool(re.fullmatch(r"[^\W\d][^,;\t|]*", cell.strip())) for cell in row) for row in start]
        return max(labels, default=0), sum(len(row) > 1 for row in start)

    delimiter = max(",;\t|", key=regularity)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise UserError(
            f"{file.name}, line {reader.line_num}: {error}. A quote is open or the file was cut short."
        ) from None
    return Sheet(file.name, "", lambda: rows, delimiter=delimiter, ends_abruptly=not text.endswith(("\n", "\r")))


def _workbook(file: File) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    damaged = UserError(f"{file.name} is cut short, damaged or not a workbook. Save or download it again.")
    locked = UserError(f"{file.name} is encrypted. Save a copy without the password.")
    try:
        if file.content.startswith(b"PK"):
            _check_unpacked_size(file)
        elif "EncryptedPackage".encode("utf-16-le") in file.content:
            raise locked
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    except PasswordError:
        raise locked from None
    except UserError:
        raise
    except BaseException as error:  # a damaged .xls makes the Rust reader panic, which is no Exception
        raise error if isinstance(error, KeyboardInterrupt) else damaged from None

    def reader(name: str) -> Callable[[], Rows]:
        def read() -> Rows:
            try:
                return book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            except CalamineError:
                raise damaged from None

        return read

    return [
        Sheet(file.name, sheet.name, reader(sheet.name), hidden=sheet.visible != SheetVisibleEnum.Visible)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _check_unpacked_size(file: File) -> None:
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(f"{file.name} unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GB. Split it.")
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                with archive.open(member) as sheet:
                    start = sheet.read(2048)
                    # Mere formatting can stretch the stated range, so only filled cells count in the end.
                    stated = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)', start)
                    if (
                        _area(stated)
                        > MAX_CELLS
                        < _area(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', start + sheet.read()))
                    ):
                        raise UserError(
                            f"{file.name} spans over {MAX_CELLS:,} cells. Delete stray cells far from the table."
                        )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    columns = {letters for letters, _ in cells}
    widths = [sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])) for letters in columns]
    return max(widths, default=0) * max((int(row) for _, row in cells), default=0)


def _parquet(file: File) -> Sheet:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        source = pq.ParquetFile(io.BytesIO(file.content))
        if source.metadata.num_rows * source.metadata.num_columns > MAX_CELLS:
            raise UserError(f"{file.name} has over the limit of {MAX_CELLS:,} cells. Split it by period.")
        table = source.read()
    except (pa.ArrowException, OSError):
        raise UserError(f"{file.name} is cut short, encrypted or not Parquet. Export it again.") from None
    columns = [
        ["" if cell is None or cell != cell else cell for cell in column.to_pylist()] for column in table.columns
    ]
    return Sheet(file.name, "", lambda: [table.column_names, *map(list, zip(*columns, strict=True))])
