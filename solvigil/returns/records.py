"""The small tables that analysts keep by hand: the register, decisions, overrides and events."""

import csv
import difflib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from solvigil import UserError, shipped
from solvigil.config.periods import PeriodReader
from solvigil.config.words import WORDS
from solvigil.returns.items import label_key, label_keys, tidy
from solvigil.returns.readers import amounts
from solvigil.returns.readers.sheet import HEADER_ROWS
from solvigil.returns.readers.sheets import File

FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_OWN_COLUMNS = label_keys(WORDS["labels"]["own_columns"])


@dataclass(frozen=True)
class Record:
    cells: dict[str, Any]
    place: str
    periods: PeriodReader
    mark: str

    def __getitem__(self, column: str) -> str:
        return tidy(self.cells.get(column, ""))

    def raw(self, column: str) -> str:
        """With its line breaks."""
        cell = self.cells.get(column, "")
        return cell if isinstance(cell, str) else tidy(cell)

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
            return self.periods.quarter(self.required(column))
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


def template_columns(name: str) -> list[str]:
    """The columns of one of a new home's tables."""
    return (shipped("data") / "home" / name).read_text(encoding="utf-8").strip().split(",")


def _column_key(cell: Any) -> str:
    return tidy(cell) if tidy(cell).startswith("#") else label_key(cell)


def _refuse_unknown_columns(place: str, header: list[Any], known: list[str]) -> None:
    """A column that is passed over may be one that was meant, such as a decision's item.

    One that is marked as the analyst's own passes. So does one unlike any known, if no known column is absent.
    """
    is_complete = label_keys(header) >= set(known)
    faults = []
    for cell in header:
        key = _column_key(cell)
        if not key or key in known or key in _OWN_COLUMNS or key.startswith("#"):
            continue
        synonyms = [column for column in known if key in label_keys(WORDS["synonyms"].get(column, []))]
        meant = synonyms or difflib.get_close_matches(key, known, 1, cutoff=0.75)
        if meant or not is_complete:
            faults.append(f"'{tidy(cell)}' (did you mean '{meant[0]}'?)" if meant else f"'{tidy(cell)}'")
    if faults:
        raise UserError(
            f"{place}: no column is called {' or '.join(faults)}. Use {', '.join(known)}. "
            "To keep a column of your own, start its heading with #."
        )


def read_records(
    source: Path | File,
    columns: Sequence[str],
    optional: Sequence[str] = (),
    amount_columns: Sequence[str] = ("value",),
) -> list[Record]:
    """The rows under the first header that has all of `columns`. It may have the `optional` ones too."""
    sheet = (source if isinstance(source, File) else File.at(source)).sheets()[0]
    cells = list(sheet.cells.rows)
    headers = ([_column_key(cell) for cell in row] for row in cells[:HEADER_ROWS])
    start, header = next(((n, labels) for n, labels in enumerate(headers) if set(columns) <= set(labels)), (0, []))
    if not header:
        raise UserError(f"{sheet.file} needs a header with the columns {', '.join(columns)}.")
    _refuse_unknown_columns(f"{sheet.file}, row {start + 1}", cells[start], list(dict.fromkeys([*columns, *optional])))
    rows = {}
    for number, row in enumerate(cells[start + 1 :], start + 2):
        if any(map(tidy, row[len(header) :])):
            raise UserError(
                f"{sheet.file}, row {number} has more cells than the header. Quote any cell with a comma in it."
            )
        if any(map(tidy, row)):
            rows[number] = dict(zip(header, row, strict=False))
    periods = PeriodReader(cell for row in rows.values() for cell in row.values())
    written = (row.get(column, "") for row in rows.values() for column in amount_columns)
    mark = amounts.decimal_mark(written, sheet.delimiter)
    return [Record(row, f"{sheet.file}, row {number}", periods, mark) for number, row in rows.items()]


def to_csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """Text for Excel: marked as UTF-8, and with nothing that it would run as a formula."""
    text = io.StringIO()
    guarded = ([f"'{cell}" if cell.startswith(FORMULA_START) else cell for cell in row] for row in rows)
    csv.writer(text).writerows([header, *guarded])
    return text.getvalue().encode("utf-8-sig")
