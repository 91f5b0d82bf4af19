"""A regulator's statistical workbook: one period, and many titled tables that move from issue to issue."""

import re
from dataclasses import replace
from typing import Any

from solvigil import UserError
from solvigil.config import quarters
from solvigil.returns.items import label_key, name_key
from solvigil.returns.readers import amounts
from solvigil.returns.readers.batch import Batch, PrintedTotal
from solvigil.returns.readers.layout import Layout
from solvigil.returns.readers.sheets import HEADER_ROWS, Sheet
from solvigil.returns.readers.table import USUAL_LABELS, read_table

_DATE = re.compile(r"(?:ended|ending|as at)\s+(.+?\d{4})\s*$", re.IGNORECASE)


def _says(text: str, phrase: str) -> bool:
    return f"_{label_key(phrase)}_" in f"_{label_key(text)}_".replace("_and_", "_")


def _header(sheet: Sheet) -> int:
    starts = (next((cell for cell in row if cell != ""), "") for row in sheet.rows[:HEADER_ROWS])
    return next((number for number, cell in enumerate(starts) if label_key(cell) in USUAL_LABELS["insurer"]), 0)


def _titles(sheet: Sheet) -> list[str]:
    return sheet.texts(slice(_header(sheet)))


def recognises(sheets: list[Sheet], layout: Layout) -> bool:
    visible = [sheet for sheet in sheets if not sheet.hidden]
    if len(visible) < 2:
        return False
    named = any(_says(text, layout.recognise) for sheet in visible for text in sheet.texts(slice(HEADER_ROWS)))
    titled = (_says(title, layout.title) for sheet in visible for title in _titles(sheet))
    return any(titled) if named else sum(titled) >= 3


def _find(sheets: list[Sheet], titles: dict[str, list[str]], table: dict[str, Any]) -> list[Sheet]:
    titled = [sheet for sheet in sheets if any(_says(title, table.get("title", "")) for title in titles[sheet.name])]
    tabbed = [sheet for sheet in sheets if "tab" in table and label_key(sheet.name) == label_key(table["tab"])]
    return tabbed or [sheet for sheet in titled if not sheet.hidden] or titled


def read_book(sheets: list[Sheet], layout: Layout, batch: Batch) -> None:
    tabs = {label_key(table["tab"]) for table in layout.tables if "tab" in table}
    titles = {
        sheet.name: [] if label_key(sheet.name) in tabs else [t for t in _titles(sheet) if _says(t, layout.title)]
        for sheet in sheets
    }
    found = [(table, _find(sheets, titles, table)) for table in layout.tables]
    for table, own in found:
        if not own:
            name = table.get("title") or table["tab"]
            if table.get("required"):
                raise UserError(f"{sheets[0].file} has no sheet titled '{name}'. Is it a {layout.name} workbook?")
            batch.notes.append(f"no sheet for '{name}', so its figures stay undefined")
    chosen = [sheet for _, own in found for sheet in own]
    period = _period(chosen)
    usual_unit = layout.unit or next(filter(None, (amounts.stated_unit(sheet.texts()) for sheet in chosen)), None)
    if not usual_unit:
        raise UserError(f"{sheets[0].file} does not state its unit. Add a footer such as 'Amounts in thousands'.")

    stated: dict[tuple[str, str, str], float] = {}
    for table, own in found:
        part = Batch(kinds=batch.kinds, written=batch.written, totals=batch.totals, notes=batch.notes)
        for sheet in own:
            unit = amounts.stated_unit(sheet.texts()) or usual_unit
            described = replace(
                layout, period=period, unit=unit, item=table.get("item", ""), items=table.get("items", {})
            )
            if not read_table(sheet.turned() if table.get("transposed") else sheet, described, part):
                raise UserError(f"{sheet.prefix} has no header that starts with 'Company'. Restore it.")
        _keep_first_statements(part, stated, batch)


def _keep_first_statements(part: Batch, stated: dict[tuple[str, str, str], float], batch: Batch) -> None:
    """Load what no earlier table gave, and turn the rest into checks."""
    figures = part.figures()
    rows = figures.to_pylist()
    names = {name: name_key(name) for name in {row["filed_as"] for row in rows}}
    keys = [(names[row["filed_as"]], row["line"], row["item"]) for row in rows]
    for key, row in zip(keys, rows, strict=True):
        if key in stated:
            batch.check(
                PrintedTotal(row["filed_as"], row["quarter"], *key[1:], row["value"], stated[key], row["source"])
            )
    if rows:
        batch.tables.append(figures.filter([key not in stated for key in keys]))
    for key, row in zip(keys, rows, strict=True):
        stated.setdefault(key, row["value"])


def _period(sheets: list[Sheet]) -> str:
    dated = {
        quarters.parse(match[1]): sheet.name
        for sheet in sheets
        if not sheet.hidden
        for title in _titles(sheet)
        if (match := _DATE.search(title))
    }
    if len(dated) != 1:
        said = " and ".join(f"{quarters.label(quarter)} on '{name}'" for quarter, name in dated.items()) or "no period"
        raise UserError(
            f"{sheets[0].file}: the titles give {said}. Each must end in one date, as in 'ended 31.12.2025'."
        )
    return quarters.label(next(iter(dated)))
