"""The rows under a header, sorted into insurers, printed totals, banners and remarks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from solvigil import UserError
from solvigil.config.quarters import PeriodReader
from solvigil.returns.items import label_key, tidy
from solvigil.returns.readers.amounts import is_amount
from solvigil.returns.readers.batch import Batch, PrintedTotal
from solvigil.returns.readers.layout import Layout
from solvigil.returns.readers.sheets import Rows, Sheet, column_letter

_BANNERS = {"insurers": "insurer", "reinsurers": "reinsurer"}
_TOTAL = re.compile(
    r"(grand_|sub_?|industry_|market_)?(totals?|totaal|sum)(_(all_)?(industry|market|(re)?insurers|companies|\d{4}\w*))?"
    r"|industry|all_(insurers|companies)|(re)?insurers(_total)?|average|mean"
)


@dataclass
class Body:
    """The rows that hold figures, in order."""

    sheet: Sheet
    rows: Rows = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    quarters: list[int] = field(default_factory=list)
    is_total: list[bool] = field(default_factory=list)
    checks: list[tuple[int, int]] = field(default_factory=list)  # a total's position, and where its parts begin
    remarks: list[str] = field(default_factory=list)

    def column(self, index: int) -> list[Any]:
        return [row[index] for row in self.rows]

    def place(self, position: int, column: int) -> str:
        return self.sheet.place(self.numbers[position], column)

    @cached_property
    def _row_names(self) -> pa.Array:
        names = map(column_letter, self.numbers) if self.sheet.transposed else (str(n + 1) for n in self.numbers)
        return pa.array(list(names), pa.string())

    def cell_names(self, column: int) -> list[Any]:
        """The letter and the number of each cell in a column."""
        return [self._row_names, str(column + 1)] if self.sheet.transposed else [column_letter(column), self._row_names]

    def printed_totals(self, lines: Any, items: Any, amounts: np.ndarray, sources: pa.Array) -> Iterator[PrintedTotal]:
        def key(position: int) -> tuple[int, str, str]:
            line, item = (each if isinstance(each, str) else each[position] for each in (lines, items))
            return self.quarters[position], line, item

        for position, start in self.checks:
            parts = [amounts[n] for n in range(start, position) if not self.is_total[n] and key(n) == key(position)]
            if parts:
                printed, source = float(amounts[position]), sources[position].as_py()
                yield PrintedTotal(None, *key(position), printed, float(np.nansum(parts)), source)


def read_body(sheet: Sheet, header: int, roles: dict[str, int], used: list[int], layout: Layout, batch: Batch) -> Body:
    labels = sheet.rows[header]
    rows = _squared(sheet, header, max([*used, *roles.values()]) + 1)
    body = Body(sheet, remarks=sheet.texts(slice(header)))
    periods = [_period(row, roles) or layout.period for row in rows]
    read_period, name_of, key_of = cache(PeriodReader(set(periods)).read), cache(tidy), cache(label_key)
    is_total = cache(lambda key: bool(_TOTAL.fullmatch(key)))
    kind, section = None, 0

    for number, (row, period) in enumerate(zip(rows, periods, strict=True), header + 1):
        name = name_of(row[roles["insurer"]])
        key = key_of(name)
        if not _has_figures(row, used, labels, name, period):
            body.remarks += [cell for cell in row if isinstance(cell, str) and cell]
            if key in _BANNERS:
                kind, section = _BANNERS[key], len(body.rows)
            continue
        total = is_total(key)
        if not name and (not period or any(is_total(key_of(cell)) for cell in row if isinstance(cell, str))):
            continue  # a row of sums whose label stands elsewhere, or is left out
        if not name:
            raise UserError(
                f"{sheet.place(number, roles['insurer'])}: these figures have no insurer. Fill in the name."
            )
        try:
            quarter, written = read_period(period)
        except ValueError as error:
            if total:
                continue
            cause = error if period else "these figures have no period. Fill it in."
            raise UserError(f"{sheet.place(number, roles.get('period', 0))}: {cause}") from None
        if body.rows and body.is_total[-1] and not total and section < len(body.rows):
            kind, section = None, len(body.rows)  # a total closes its section
        if key in ("total", "totals") and not sheet.transposed:  # a transposed table runs over several sheets
            body.checks.append((len(body.rows), section))
        if not total and kind:
            batch.kinds.setdefault(name, kind)
        batch.written.add(written)
        body.rows.append(row)
        body.numbers.append(number)
        body.names.append(name)
        body.quarters.append(quarter)
        body.is_total.append(total)
    return body


def _period(row: list[Any], roles: dict[str, int]) -> Any:
    cell = row[roles["period"]] if "period" in roles else ""
    if "year" in roles and (match := re.fullmatch(r"[Qq]?([1-4])", tidy(cell))):
        return f"{tidy(row[roles['year']])}Q{match[1]}"
    return cell.strip() if isinstance(cell, str) else cell


def _has_figures(row: list[Any], used: list[int], labels: list[Any], name: str, period: Any) -> bool:
    """False for an empty row, a banner, a footnote or a repeated header."""
    if type(row[used[0]]) is float or str(row[used[0]]).replace(".", "", 1).isdigit():
        return True
    filled = [index for index in used if str(row[index]).strip() and row[index] != labels[index]]
    return any(is_amount(row[index]) for index in filled) or bool(filled and name and re.search(r"\d\d", str(period)))


def _squared(sheet: Sheet, header: int, needed: int) -> Rows:
    """The rows under the header, each as wide as it. A row of figures that is not has lost its alignment."""
    width, rows = len(sheet.rows[header]), sheet.rows[header + 1 :]
    for offset, row in enumerate(rows):
        if len(row) == width:
            continue
        place, has_amounts = sheet.place(header + 1 + offset, 0), any(map(is_amount, row[1:]))
        if has_amounts and any(map(str.strip, row[width:])):
            raise UserError(
                f"{place}: the row has more cells than the header. Quote any cell with '{sheet.delimiter}' in it."
            )
        is_begun = has_amounts or any(cell[:1].isdigit() for cell in row[1:2])
        if is_begun and len(row) < needed and offset == len(rows) - 1 and sheet.ends_abruptly:
            raise UserError(f"{place}: the file stops in the middle of a row, so it was cut short. Copy it again.")
        rows[offset] = (row + [""] * width)[:width]
    return rows
