"""Tables with a header and a row for each insurer: wide, long, or with a column for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solvigil import UserError
from solvigil.returns.items import IS_FLOW, label_key, line_key, tidy
from solvigil.returns.readers import amounts
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.body import Body, read_body
from solvigil.returns.readers.layout import Layout, terms
from solvigil.returns.readers.sheets import HEADER_ROWS, Sheet

USUAL_LABELS = {
    "insurer": ["insurer", "company", "insurer_name", "company_name", "name"],
    "period": ["period", "quarter", "date", "year"],
    "line": ["line", "class", "line_of_business"],
    "item": ["item"],
    "value": ["value", "amount"],
}


@dataclass(frozen=True)
class Measure:
    """A column of figures, or a signed sum of columns. Without a line or an item, each row gives its own."""

    line: str | None
    item: str | None
    terms: list[tuple[int, int]]


def find_header(sheet: Sheet, layout: Layout) -> tuple[int, dict[str, int]] | None:
    """The first row that names the insurer and period columns, and the column of each role."""
    for number, row in enumerate(sheet.rows[:HEADER_ROWS]):
        labels, roles = [label_key(cell) for cell in row], {}
        for role, usual in USUAL_LABELS.items():
            wanted = [label_key(layout.columns[role])] if role in layout.columns else usual
            if found := [labels.index(label) for label in wanted if label in labels]:
                roles[role] = found[0]
        if "insurer" in roles and ("period" in roles or layout.period) and set(layout.columns) <= set(roles):
            if "period" in roles and labels[roles["period"]] == "quarter" and "year" in labels:
                roles["year"] = labels.index("year")
            return number, roles
    return None


def _misspelt(label: str, wanted: str) -> bool:
    """Alike word by word, which keeps "quoted" apart from "unquoted"."""
    words, others = label.split("_"), wanted.split("_")
    return len(words) == len(others) and all(
        a[:2] == b[:2] and SequenceMatcher(None, a, b).ratio() >= 0.8 for a, b in zip(words, others, strict=True)
    )


def _measures(sheet: Sheet, header: int, roles: dict[str, int], layout: Layout, batch: Batch) -> list[Measure]:
    row = sheet.rows[header]
    labels = {index: key for index, cell in enumerate(row) if (key := label_key(cell)) and index not in roles.values()}
    book = layout.form == "statistical-book"

    def column(label: str) -> int:
        wanted = label_key(label)
        found = [index for index, key in labels.items() if key == wanted]
        found = [index for index in found if tidy(row[index]) == tidy(label)] or found
        if book and not found:
            found = [index for index, key in labels.items() if _misspelt(key, wanted)]
        if len(found) != 1:
            fault = "more than one column" if found else "no column"
            raise UserError(f"{sheet.place(header, 0)}: the header has {fault} '{label}'. Mend the file or the layout.")
        return found[0]

    own_line = line_key(layout.line) if layout.line or "line" not in roles else None
    if "value" in roles and ("item" in roles or layout.item):
        measures = [Measure(own_line, layout.item or None, [(1, roles["value"])])]
    elif layout.item:
        measures = [
            Measure(line_key(key), layout.item, [(1, i)]) for i, key in labels.items() if "%" not in str(row[i])
        ]
    else:
        stated = [(own_line, layout.items), *((line_key(line), sums) for line, sums in layout.lines.items())]
        measures = [
            Measure(line, item, [(sign, column(label)) for sign, label in terms(value)])
            for line, sums in stated
            for item, value in sums.items()
        ]
        taken = {index for measure in measures for _, index in measure.terms}
        measures += [
            Measure(own_line, key, [(1, index)])
            for index, key in labels.items()
            if key in IS_FLOW and key not in layout.items and index not in taken and not book
        ]
    used = {index for measure in measures for _, index in measure.terms}
    if (ignored := [tidy(row[index]) for index in labels if index not in used]) and not book:
        batch.notes.append(f"ignored columns: {', '.join(ignored)}")
    if not measures:
        raise UserError(
            f"{sheet.place(header, 0)}: no column is a known item (found {', '.join(ignored[:8]) or 'none'}). "
            "Use names such as gross_written_premium, or describe the table with --layout."
        )
    return measures


def _items_of(cells: Sequence[Any], layout: Layout, batch: Batch) -> list[str]:
    """A long table's item on each row, or "" where it is not known."""
    renamed = {label_key(label): item for item, label in layout.items.items() if isinstance(label, str)}
    known = {cell: renamed.get(key := label_key(cell), key if key in IS_FLOW else "") for cell in set(cells)}
    if ignored := sorted(tidy(cell) for cell, item in known.items() if not item and tidy(cell)):
        batch.notes.append(f"ignored items: {', '.join(ignored)}")
    return [known[cell] for cell in cells]


def read_table(sheet: Sheet, layout: Layout, batch: Batch) -> bool:
    """Add a sheet's figures to the batch. False if it has no such table."""
    if not (found := find_header(sheet, layout)):
        return False
    header, roles = found
    measures = _measures(sheet, header, roles, layout, batch)
    used = sorted({index for measure in measures for _, index in measure.terms})
    body = read_body(sheet, header, roles, used, layout, batch)
    unit = _unit(sheet, body, layout, batch)

    items = _items_of(body.column(roles["item"]), layout, batch) if measures[0].item is None else []
    cells = {index: body.column(index) for index in used}
    if items:
        cells = {
            index: [cell if item else "" for cell, item in zip(cells[index], items, strict=True)] for index in used
        }
    lines = body.column(roles["line"]) if "line" in roles else []
    keys = {cell: line_key(cell) for cell in set(lines)}
    lines = [keys[cell] for cell in lines]
    mark = layout.decimal or amounts.decimal_mark(list(cells.values()), sheet.delimiter)
    values = {i: np.array(amounts.parse_column(cells[i], mark, partial(body.place, column=i))) for i in used}

    names, quarters = pa.array(body.names, pa.string()), pa.array(body.quarters, pa.int32())
    for measure in measures:
        # A sum with a blank part is blank: missing is never zero.
        parts = [sign * values[index] for sign, index in measure.terms]
        amount = unit * (parts[0] if len(parts) == 1 and measure.terms[0][0] > 0 else np.sum(parts, axis=0) + 0.0)
        line, item = measure.line or lines, measure.item or items
        sources = _sources(sheet, body, measure)
        batch.add(names, quarters, line, item, np.where(body.is_total, np.nan, amount), sources)
        for total in body.printed_totals(line, item, amount, sources):
            batch.check(total)
    return True


def _unit(sheet: Sheet, body: Body, layout: Layout, batch: Batch) -> float:
    stated = amounts.stated_unit(body.remarks)
    if stated and layout.unit and stated != layout.unit and layout.form == "table":
        raise UserError(
            f"{sheet.file} says its unit is {stated:,.0f}, and the layout says {layout.unit:,.0f}. Mend one."
        )
    if stated and not layout.unit and layout.form == "table":
        batch.notes.append(f"amounts multiplied by {stated:,.0f}, as the file's title or footer says")
    return stated or layout.unit or 1


def _sources(sheet: Sheet, body: Body, measure: Measure) -> pa.Array:
    pieces: list[Any] = [sheet.prefix]
    for position, (sign, index) in enumerate(measure.terms):
        pieces += ["-" if sign < 0 else "+" if position else "", *body.cell_names(index)]
    return pc.binary_join_element_wise(*pieces, "")
