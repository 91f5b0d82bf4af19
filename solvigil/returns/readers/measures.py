"""What to read from a table: which columns share a period and a class, and which labels make up each item."""

from dataclasses import dataclass, field

import numpy as np

from solvigil import UserError
from solvigil.config.periods import PeriodReader
from solvigil.config.words import WORDS
from solvigil.returns.items import IS_FLOW, label_key, label_keys
from solvigil.returns.readers import amounts, headings
from solvigil.returns.readers.headers import Table
from solvigil.returns.readers.headings import Heading
from solvigil.returns.readers.labels import is_total
from solvigil.returns.readers.layout import signed
from solvigil.returns.readers.sheet import HEADER_ROWS
from solvigil.returns.wording import some

_NOT_CLASSES = label_keys(WORDS["labels"]["not_classes"])


@dataclass(frozen=True)
class Measure:
    """An item as a signed sum of labels. The label "" is the only figure that a row and a column have."""

    item: str
    terms: list[tuple[int, str]]
    line: str = ""  # if the layout gives it one of its own


@dataclass
class Band:
    """The columns of one period and one class. Either is "" where the headings do not give it."""

    period: str
    line: str
    headings: list[Heading]
    columns: dict[str, Heading] = field(default_factory=dict)  # by label


def find_measures(table: Table, labels: list[Heading], only_named: bool) -> list[Measure]:
    """Those that the layout names, and the labels that are an item's own name."""
    shape = table.shape
    if shape.item:
        sign, item = signed(shape.item)
        return [Measure(item, [(sign, "")])]
    measures = [
        Measure(item, list(map(signed, terms)), line)
        for line, sums in [("", shape.items), *shape.lines.items()]
        for item, terms in sums.items()
    ]
    if not (only_named and measures):
        taken = {each for label in shape.named_labels for each in headings.find(label, labels)}
        keys = dict.fromkeys(key for label in labels if label not in taken for key in label.bare_keys)
        measures += [Measure(key, [(1, key)]) for key in keys if key in IS_FLOW and key not in shape.items]
    return measures


def find_bands(table: Table) -> list[Band]:
    shape = table.shape
    if "value" in table.roles:
        index = table.roles["value"]
        heading = Heading(index, table.grid.column_name(index), (table.grid.row(table.header)[index],))
        return [Band("", "", [heading])]
    columns = [each for each in table.headings if each.text or f"${each.address}" in shape.named_labels]
    height = len(table.headings[0].parts) if table.headings else 0
    if shape.across and len(shape.across) != height:
        raise UserError(f"{table.place}: the header has {height} rows, and `across` names {len(shape.across)}.")
    period_rows = [row for row in range(height) if shape.across and shape.across[row] == "period"]
    period_rows = period_rows or ([] if shape.across else _period_rows(table, columns, height))
    has_classes = bool(shape.item) or "item" in table.roles
    if shape.across:
        line_rows = [row for row in range(height) if shape.across[row] == "line"]
    else:
        line_rows = [row for row in range(height) if row not in period_rows] if has_classes else []

    periods = {each: " ".join(each.parts[row] for row in period_rows).strip() for each in columns}
    if period_rows:
        reader = PeriodReader(periods.values(), shape.period_pattern, is_strict=True)
        columns = [each for each in columns if reader.is_period(periods[each])]
    if has_classes:
        columns = [each for each in columns if not _is_no_class(table, each, columns)]
    lines = _class_names(columns, line_rows)
    bands: dict[tuple[str, str], Band] = {}
    for each in columns:
        key = periods[each], lines[each]
        bands.setdefault(key, Band(*key, [])).headings.append(each)
    return list(bands.values())


def _period_rows(table: Table, columns: list[Heading], height: int) -> list[int]:
    """The row of the header that holds periods, or the two that do so together, as years over quarters."""
    singles = [[row] for row in range(height)]
    for rows in [*([row, row + 1] for row in range(height - 1)), *singles]:
        cells = [" ".join(each.parts[row] for row in rows) for each in columns if all(each.parts[row] for row in rows)]
        reader = PeriodReader(cells, table.shape.period_pattern, is_strict=True)
        periods = [cell for cell in cells if reader.is_period(cell)]
        if not periods or (2 * len(periods) < len(cells) and not table.shape.item):
            continue
        if "period" not in table.roles:
            return rows
        if table.shape.item or "item" in table.roles:
            raise UserError(
                f"{table.place}: the table has a column of periods, and headings such as '{periods[0]}' too. "
                "Say what the headings are with the layout's `across`."
            )
    return []


def _is_no_class(table: Table, heading: Heading, columns: list[Heading]) -> bool:
    """True for a column of row numbers, codes, shares or words."""
    lead = table.roles.get("insurer", -1)
    if heading.index < lead < columns[-1].index or "%" in heading.text or not heading.keys:
        return True
    if heading.keys[-1] in _NOT_CLASSES:
        return True
    cells = table.grid.columns[heading.index][table.body.start : table.body.stop][:HEADER_ROWS].to_pylist()
    cells = [cell.strip() for cell in cells if not amounts.is_blank(cell) and cell not in table.shape.blanks]
    if len(cells) > 2 and np.array_equal(
        [cell.rstrip(".") for cell in cells], np.arange(1, len(cells) + 1).astype(str)
    ):
        return True
    return bool(cells) and all(cell.endswith("%") or _is_word(cell) for cell in cells)


def _is_word(cell: str) -> bool:
    is_figure = amounts.is_amount(cell) or amounts.is_error(cell) or cell.lower() in WORDS["cells"]["nil"]
    return not is_figure and not any(map(str.isdigit, cell))


def _class_names(columns: list[Heading], rows: list[int]) -> dict[Heading, str]:
    """A class is its lowest heading, unless that needs the ones above to tell it apart."""
    if len(columns) > 1:
        varying = [row for row in rows if len({each.bare_parts[row] for each in columns}) > 1]
        rows = varying or rows[-1:]
    paths = {each: tuple(filter(None, (each.bare_parts[row] for row in rows))) for each in columns}
    lowest = [label_key(path[-1]) for path in set(paths.values()) if path]
    return {
        each: path[-1] if path and lowest.count(label_key(path[-1])) == 1 and not is_total(path[-1]) else " ".join(path)
        for each, path in paths.items()
    }


def choose_columns(table: Table, bands: list[Band], labels: list[str]) -> None:
    """Give each band its column for each label that it has."""
    for band in bands:
        for label in labels:
            found = headings.find(label, band.headings, table.shape.misspellings) if label else band.headings
            cells = [table.grid.columns[each.index][table.body.start : table.body.stop] for each in found]
            if any(not other.equals(cells[0]) for other in cells[1:]):
                choices = some([f"'{each.text}' (${each.address})" for each in found], 4)
                raise UserError(
                    f"{table.grid.place(table.header, found[0].index)}: '{label or found[0].text}' could be any of "
                    f"{choices}. In the layout, name one in full or by its letter, or say what the header's rows "
                    "hold with `across`."
                )
            if found:
                band.columns[label] = found[0]
