"""The rows under a header, sorted into rows of figures, banners and remarks."""

import re
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow.compute as pc

from solvigil import UserError
from solvigil.config.periods import PeriodReader
from solvigil.returns.items import IS_FLOW, label_key, label_keys, tidy
from solvigil.returns.readers import amounts, headings, measures, numbers
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.grid import Coded
from solvigil.returns.readers.headers import USUAL, Table
from solvigil.returns.readers.headings import Heading
from solvigil.returns.readers.measures import Band, Measure
from solvigil.returns.readers.numbers import Holds, Numbers

_MOST_REMARKS = 500


@dataclass
class Body:
    table: Table
    measures: list[Measure]
    bands: list[Band]
    rows: np.ndarray  # the numbers of the rows of figures. What follows has one entry for each of them
    keys: dict[str, Coded]  # by role
    numbers: dict[int, Numbers] = field(default_factory=dict)  # by column
    mark: str = ""
    labels: dict[str, list[Heading]] = field(default_factory=dict)  # in a long table, the rows' items that each fits
    banners: list[tuple[int, str]] = field(default_factory=list)  # each one's row, and the kind that it gives
    remarks: list[tuple[str, str]] = field(default_factory=list)  # each one's place and text
    found: set[str] = field(default_factory=set)  # the labels that the layout names and the table has

    @property
    def is_long(self) -> bool:
        return "item" in self.keys

    def keep(self, is_kept: np.ndarray) -> None:
        if not is_kept.all():
            self.rows = self.rows[is_kept]
            self.keys = {role: coded.take(is_kept) for role, coded in self.keys.items()}
            self.numbers = {
                column: Numbers(each.values[is_kept], each.holds[is_kept], each.currency_signs)
                for column, each in self.numbers.items()
            }


def read_body(table: Table, batch: Batch, only_named: bool) -> Body:
    """`only_named` leaves out the items that the layout does not name, if it names any."""
    roles = [role for role in table.roles if role != "value" and not (role == "item" and table.shape.item)]
    keys = {role: table.grid.coded(table.roles[role], table.body) for role in roles}
    body = Body(table, [], measures.find_bands(table), np.arange(table.body.start, table.body.stop), keys)
    _skip_rows(body)
    if body.is_long:
        _choose_rows(body, batch, only_named)
    else:
        columns = [heading for band in body.bands for heading in band.headings]
        body.measures = measures.find_measures(table, columns, only_named)
    labels = [label for measure in body.measures for _, label in measure.terms]
    measures.choose_columns(table, body.bands, [""] if body.is_long else labels)
    body.found |= {label for band in body.bands for label in band.columns}
    used = sorted({heading.index for band in body.bands for heading in band.columns.values()})
    if not only_named:
        unused = [each for each in table.headings if each.index not in used]
        names = [each.text or f"${each.address}" for each in unused if each.text or _is_unheaded_data(table, each)]
        batch.list_under("ignored columns", names)

    body.mark = table.shape.decimal or numbers.decimal_mark(table.grid, used, body.rows)
    body.numbers = {
        column: numbers.read_numbers(table.grid, column, body.rows, body.mark, table.shape.blanks) for column in used
    }
    _refuse_misaligned_rows(body)
    has_figures = _has_figures(body)
    _read_remarks(body, has_figures)
    body.keep(has_figures)
    if table.shape.fill_down:
        body.keys = {role: filled_down(coded, coded.where(bool)) for role, coded in body.keys.items()}
    return body


def filled_down(coded: Coded, is_given: np.ndarray) -> Coded:
    """A row that gives no label takes that of the last row that does, or else of the first."""
    positions = np.where(is_given, np.arange(len(is_given)), is_given.argmax() if len(is_given) else 0)
    return coded.take(np.maximum.accumulate(positions))


def _skip_rows(body: Body) -> None:
    is_skipped = np.zeros(len(body.rows), bool)
    for label in body.table.shape.skip_rows:
        if headings.address(label):
            row_names = body.table.grid.row_names.take(body.rows)
            fitting = pc.equal(row_names, headings.address(label)).to_numpy(zero_copy_only=False)
        else:
            fits = [coded.where(partial(headings.fits, pattern=label)) for coded in body.keys.values()]
            fitting = np.any(fits, axis=0)
        if fitting.any():
            body.found.add(label)
            is_skipped |= fitting
    body.keep(~is_skipped)


def _choose_rows(body: Body, batch: Batch, only_named: bool) -> None:
    """Keep the rows of a long table whose item is wanted."""
    grid, items = body.table.grid, body.keys["item"]
    if body.table.shape.fill_down:
        items = body.keys["item"] = filled_down(items, items.where(bool))
    labels = [Heading(code, "", (text,)) for code, text in enumerate(items.labels) if text]
    body.measures = measures.find_measures(body.table, labels, only_named)
    for label in {label for measure in body.measures for _, label in measure.terms}:
        spellings = [each for each in labels if label_key(label) in each.bare_keys and label in IS_FLOW]
        if found := spellings or headings.find(label, labels, body.table.shape.misspellings):
            body.labels[label] = found
            body.found.add(label)
    wanted = {each.text for found in body.labels.values() for each in found}
    # A row with nothing in it but a label may be a footer, so it stays for now.
    is_filled = grid.is_filled(body.rows, [each.index for band in body.bands for each in band.headings])
    is_ignored = is_filled & items.where(lambda text: text and text not in wanted)
    batch.list_under("ignored items", sorted(items.take(is_ignored).labels))
    body.keep(~is_ignored)


def _has_figures(body: Body) -> np.ndarray:
    """False for an empty row, a banner or a footnote. Beside a name and a period, even text is meant as a figure."""
    has_amount, has_anything = np.zeros(len(body.rows), bool), np.zeros(len(body.rows), bool)
    for each in body.numbers.values():
        has_amount |= (each.holds == Holds.AMOUNT) | (each.holds == Holds.DOUBTFUL_AMOUNT)
        has_anything |= each.holds != Holds.NOTHING
    for role, test in (("insurer", bool), ("period", re.compile(r"\d").search), ("item", bool)):
        if role in body.keys and not body.table.shape.fill_down:
            has_anything &= body.keys[role].where(test)
    return has_amount | has_anything


def _read_remarks(body: Body, has_figures: np.ndarray) -> None:
    table, grid = body.table, body.table.grid
    is_remark = ~has_figures
    if "insurer" in body.keys and has_figures.any():
        filers = set(body.keys["insurer"].take(has_figures).labels) - {""}
        is_remark &= ~body.keys["insurer"].where(lambda name: name in filers)  # such a row is an empty return
    rows = body.rows[is_remark]
    rows = rows[grid.is_filled(rows, table.span)]
    if len(rows) > 2 * _MOST_REMARKS:
        rows = np.concatenate([rows[:_MOST_REMARKS], rows[-_MOST_REMARKS:]])
    last = body.rows[has_figures].max(initial=-1)
    header = grid.row(table.header)
    for number, row in zip(rows, grid.rows(rows), strict=True):
        if number < last and row != header and _is_other_header(body, row, header):
            raise UserError(
                f"{grid.place(number, table.span.start)}: another table seems to start here, with other headings. "
                "Head its columns as the first table's, or describe each table in the layout's [[tables]]."
            )
        body.remarks += [(grid.place(number, column), row[column]) for column in table.span if row[column]]
        if "insurer" in table.roles and (kind := table.banner_kind(row[table.roles["insurer"]])):
            body.banners.append((number, kind))
    if grid.transposed:  # its footers stand among the headings
        notes = [each for each in table.headings if each.index not in body.numbers and not _holds_amounts(table, each)]
        texts = [(each.index, cell) for each in notes for cell in grid.columns[each.index].to_pylist() if cell]
        body.remarks += [(grid.place(table.header, column), tidy(cell)) for column, cell in texts]


def _is_unheaded_data(table: Table, heading: Heading) -> bool:
    """One before the insurers holds only row numbers."""
    return heading.index > table.roles.get("insurer", -1) and _holds_amounts(table, heading)


def _holds_amounts(table: Table, heading: Heading) -> bool:
    cells = table.grid.columns[heading.index][table.body.start : table.body.stop][:_MOST_REMARKS]
    return any(map(amounts.is_amount, cells.to_pylist()))


def _is_other_header(body: Body, row: list[str], header: list[str]) -> bool:
    known = label_keys(header) | IS_FLOW.keys() | set(USUAL["period"])
    periods = PeriodReader(row)
    cells = [row[column] for column in body.numbers if row[column]]
    is_led = any(row[column] for column in body.table.roles.values())
    return any(label_key(cell) in known or periods.is_period(cell) for cell in cells) or (is_led and len(cells) > 1)


def _refuse_misaligned_rows(body: Body) -> None:
    """In a text file, a row of figures that is longer than the header, or cut short, has lost its alignment."""
    table, grid = body.table, body.table.grid
    if not grid.sheet.delimiter or not len(body.rows):
        return
    width = grid.lengths[table.top : table.body.start].max()
    longer = body.rows[grid.lengths[body.rows] > width]
    for number in longer[grid.is_filled(longer, table.span[max(width - table.span.start, 0) :])]:
        if any(map(amounts.is_amount, grid.row(number)[1:])):
            raise UserError(
                f"{grid.place(number, 0)}: the row has more cells than the header. "
                f"Quote any cell with '{grid.sheet.delimiter}' in it."
            )
    last = grid.height - 1
    needed = max([*body.numbers, *table.roles.values()]) + 1
    if grid.sheet.ends_abruptly and last in table.body and grid.lengths[last] < needed:
        row = grid.row(last)
        if any(map(amounts.is_amount, row[1:])) or row[1][:1].isdigit():
            raise UserError(
                f"{grid.place(last, 0)}: the file stops in the middle of a row, so it was cut short. Copy it again."
            )
