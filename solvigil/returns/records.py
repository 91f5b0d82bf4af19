"""The small tables that analysts keep by hand: the register, decisions, overrides and events."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from solvigil import UserError
from solvigil.config.quarters import PeriodReader
from solvigil.returns.items import label_key, tidy
from solvigil.returns.readers import amounts
from solvigil.returns.readers.sheets import HEADER_ROWS, File

FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Record:
    cells: dict[str, Any]
    place: str
    periods: PeriodReader
    mark: str

    def __getitem__(self, column: str) -> str:
        return tidy(self.cells.get(column, ""))

    def fault(self, message: object) -> UserError:
        return UserError(f"{self.place}: {message}")

    def required(self, column: str) -> str:
        if not self[column]:
            raise self.fault(f"{column} is empty. Fill it in.")
        return self[column]

    def choice(self, column: str, choices: Sequence[str]) -> str:
        if (value := self[column].lower().removesuffix(".0")) not in choices:
            raise self.fault(f"{column} is '{self[column]}'. Write one of {', '.join(filter(None, choices))}.")
        return value

    def quarter(self, column: str) -> int:
        try:
            return self.periods.read(self.required(column))[0]
        except ValueError as error:
            raise self.fault(error) from None

    def optional_quarter(self, column: str) -> int | None:
        return self.quarter(column) if self[column] else None

    def day(self, column: str) -> date:
        try:
            return self.periods.day(self.required(column))
        except ValueError as error:
            raise self.fault(error) from None

    def amount(self, column: str) -> float:
        try:
            return amounts.parse(self.cells.get(column, ""), self.mark)
        except ValueError as error:
            raise self.fault(error) from None


def read_records(
    source: Path | File, columns: Sequence[str], amount_columns: Sequence[str] = ("value",)
) -> list[Record]:
    """The rows under the first header that has all of `columns`."""
    sheet = (source if isinstance(source, File) else File.at(source)).sheets()[0]
    headers = ([label_key(cell) for cell in row] for row in sheet.rows[:HEADER_ROWS])
    start, header = next(((n, labels) for n, labels in enumerate(headers) if set(columns) <= set(labels)), (0, []))
    if not header:
        raise UserError(f"{sheet.file} needs a header with the columns {', '.join(columns)}.")
    rows = {}
    for number, row in enumerate(sheet.rows[start + 1 :], start + 2):
        if any(map(tidy, row[len(header) :])):
            raise UserError(
                f"{sheet.file}, row {number} has more cells than the header. Quote any cell with a comma in it."
            )
        if any(map(tidy, row)):
            rows[number] = dict(zip(header, row, strict=False))
    periods = PeriodReader(cell for row in rows.values() for cell in row.values())
    written = [[row.get(column, "") for row in rows.values()] for column in amount_columns]
    mark = amounts.decimal_mark(written, sheet.delimiter)
    return [Record(row, f"{sheet.file}, row {number}", periods, mark) for number, row in rows.items()]


def to_csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """Text for Excel: marked as UTF-8, and with nothing that it would run as a formula."""
    text = io.StringIO()
    guarded = ([f"'{cell}" if cell.startswith(FORMULA_START) else cell for cell in row] for row in rows)
    csv.writer(text).writerows([header, *guarded])
    return text.getvalue().encode("utf-8-sig")
