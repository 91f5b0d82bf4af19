"""Tables as a formatted workbook. Text is always written as text, never as a formula or a link."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from solvigil import UserError
from solvigil.watchlist.wording import words

MAX_ROWS = 1_048_570
LINE_HEIGHT = 15
_STYLES: dict[str, dict[str, Any]] = {
    "header": {
        "bold": True,
        "font_color": "white",
        "bg_color": "#16324F",
        "text_wrap": True,
        "align": "left",
        "indent": 1,
    },
    "title": {"bold": True, "font_size": 13},
    "text": {"align": "left", "indent": 1},
    "wrapped": {"text_wrap": True, "align": "left", "indent": 1},
    "whole": {"num_format": "#,##0"},
    "decimal": {"num_format": "#,##0.0"},
    "fine": {"num_format": "0.000"},
}
_SHADES = {"act": "#F6D5C2", "silent": "#EBD3E3", "watch": "#FBE9C0", "unknown": "#E4E4E4"}
_WIDE = {
    "reasons": 90,
    "reason": 70,
    "message": 80,
    "drivers": 70,
    "source": 70,
    "label": 45,
    "nearest_peers": 60,
    "detail": 110,
    "action": 70,
}


class Book:
    def __init__(self, workbook: Any, banner: str) -> None:
        self.workbook, self.banner = workbook, banner
        self.formats = {name: workbook.add_format({"valign": "top", **style}) for name, style in _STYLES.items()}

    def _free_name(self, wanted: str) -> str:
        stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", wanted)[:31].strip() or "Sheet"
        taken, name, copy = {each.lower() for each in self.workbook.sheetnames} | {"history"}, stem, 1
        while name.lower() in taken:
            copy += 1
            name = f"{stem[:24]} ({copy})"
        return name

    def _format(self, name: str, column: pd.Series) -> tuple[float, Any]:
        if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
            longest = column.dropna().astype(str).str.len().max() if column.notna().any() else 0
            return _WIDE.get(name, min(45, max(14, 1.2 * longest + 3))), self.formats[
                "wrapped" if name in _WIDE else "text"
            ]
        size = column.astype(float).abs().max()
        style = (
            "whole"
            if pd.api.types.is_integer_dtype(column) or size >= 1e5
            else "fine"
            if size <= 1 or name == "value"
            else "decimal"
        )
        return 18 if size >= 1e8 else 15, self.formats[style]

    def add(self, name: str, table: pd.DataFrame, title: str = "", plain: bool = False) -> None:
        """With `plain`, the header is the table's own names on the first row, as a program expects."""
        if len(table) > MAX_ROWS:
            raise UserError(f"{name} has {len(table):,} rows, more than Excel holds. Export it as .csv or .parquet.")
        sheet, top = self.workbook.add_worksheet(self._free_name(name)), 0 if plain else 2
        if not plain:
            sheet.write_string(0, 0, f"{title or name}. {self.banner}", self.formats["title"])
        for index, column in enumerate(table.columns):
            sheet.set_column(index, index, *self._format(column, table[column]))
            sheet.write_string(top, index, column if plain else words(column).capitalize(), self.formats["header"])
        # Left to itself, a spreadsheet does not always make a row tall enough for wrapped text.
        sheet.set_row(top, 2 * LINE_HEIGHT)
        wrapped = [(index, _WIDE[column]) for index, column in enumerate(table.columns) if column in _WIDE]
        for number, row in enumerate(table.astype(object).where(table.notna(), None).itertuples(index=False), top + 1):
            if (lines := max((1 + int(1.2 * len(row[n] or "") / width) for n, width in wrapped), default=1)) > 1:
                sheet.set_row(number, min(lines, 12) * LINE_HEIGHT)
            for index, cell in enumerate(row):
                if cell is not None:
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(number, index, cell)
        sheet.freeze_panes(top + 1, list(table).index("insurer") + 1 if "insurer" in table else 0)
        sheet.autofilter(top, 0, top + len(table), table.shape[1] - 1)
        sheet.set_landscape()
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(top)
        for index, column in enumerate(table.columns):
            if column in ("status", "decided_status") and len(table):
                self._shade(sheet, (top + 1, index, top + len(table), index))

    def _shade(self, sheet: Any, cells: tuple[int, int, int, int]) -> None:
        for status, colour in _SHADES.items():
            shade = self.workbook.add_format({"bg_color": colour})
            sheet.conditional_format(
                *cells, {"type": "cell", "criteria": "==", "value": f'"{status}"', "format": shade}
            )

    def add_notice(self, notice: str) -> None:
        """A sheet on which the file opens. Programs still find the table on the first."""
        sheet = self.workbook.add_worksheet("Notice")
        sheet.write_string(0, 0, notice, self.formats["title"])
        sheet.set_tab_color("red")
        sheet.activate()


@contextmanager
def book(target: Path | io.BytesIO, banner: str = "") -> Iterator[Book]:
    # In memory, or xlsxwriter would pass confidential figures through the system's temporary folder.
    with xlsxwriter.Workbook(target, {"in_memory": True}) as workbook:
        yield Book(workbook, banner)
