"""The unit of every amount in a file, and the file's currency."""

from dataclasses import dataclass

import numpy as np

from solvigil.returns.options import Question
from solvigil.returns.readers import units
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.body import Body
from solvigil.returns.readers.grid import Coded
from solvigil.returns.readers.headings import Heading
from solvigil.returns.readers.sheet import Sheet
from solvigil.returns.readers.units import Statement
from solvigil.returns.wording import some

USUAL_UNITS = (1, 1_000, 100_000, 1_000_000, 10_000_000, 1_000_000_000)
_COVER_ROWS = 15

Placed = tuple[str, Statement]


@dataclass(frozen=True)
class Scale:
    """A row's own unit comes first, then a column's, then the table's."""

    table: float
    columns: dict[int, float]
    rows: np.ndarray | None = None  # NaN where the row states none

    def of(self, column: int, positions: np.ndarray) -> np.ndarray | float:
        unit = self.columns.get(column, self.table)
        return unit if self.rows is None else np.nan_to_num(self.rows[positions], nan=unit)


def find_scales(bodies: list[Body], other_sheets: list[Sheet], is_one_unit: bool, batch: Batch) -> list[Scale]:
    """With `is_one_unit`, a table that states no unit has that of the others, on whichever sheet."""
    said = [_statements(body) for body in bodies]
    for statements in said:
        batch.currencies.update(statement.currency for _, statement in statements)
    scales = []
    for body, statements in zip(bodies, said, strict=True):
        if unit := body.table.shape.unit:
            overruled = {each.text for _, each in statements if each.scale and each.scale not in (1, unit)}
            batch.list_under(
                f"amounts multiplied by {_number(unit)}, as given, though the file says", sorted(overruled)
            )
            if unit != 1 and not overruled:
                batch.note(f"amounts multiplied by {_number(unit)}, as given")
            _own_units(body, batch, is_checked=False)
            scales.append(Scale(unit, {}))
            continue
        stated = _sole_unit(statements)
        columns, rows = _own_units(body, batch, is_checked=True)
        is_covered = len(columns) == len(body.numbers) or (rows is not None and not np.isnan(rows).any())
        if not stated and not is_covered:
            if any(unit != 1 for unit in columns.values()) or (rows is not None and (rows > 1).any()):
                raise _ask(f"{body.table.place}: some of these figures state their unit, and others do not.")
            stated = _borrow(body, list(zip(bodies, said, strict=True)), other_sheets, is_one_unit)
        if stated and stated.scale != 1:
            batch.list_under(f"amounts multiplied by {_number(stated.scale or 1)}, as the file says", [stated.text], 1)
        scales.append(Scale((stated and stated.scale) or 1, columns, rows))
    return scales


def _number(unit: float) -> str:
    return f"{unit:,.10f}".rstrip("0").rstrip(".")


def _ask(doubt: str) -> Question:
    cure = "Say what to multiply the amounts by with --unit, as in --unit 1000 or --unit 1."
    return Question(f"{doubt} {cure}", option="unit", choices=USUAL_UNITS)


def _statements(body: Body) -> list[Placed]:
    table = body.table
    titles = [(f"Over {table.place}", units.read_statement(text)) for text in table.titles]
    return titles + [(place, units.read_statement(text, is_title=False)) for place, text in body.remarks]


def _sole_unit(statements: list[Placed]) -> Statement | None:
    for place, statement in statements:
        if statement.is_unclear:
            raise _ask(f"{place}: '{some([statement.text], width=100)}' may or may not give the unit of the amounts.")
    by_scale = {statement.scale: (place, statement) for place, statement in statements if statement.scale}
    if len(by_scale) > 1:
        by_scale.pop(1, None)  # "in shillings" names the currency, and leaves room for "thousands"
    if len(by_scale) > 1:
        (_, first), (place, second), *_ = by_scale.values()
        raise _ask(f"{place}: '{second.text}' and '{first.text}' give two units for one table.")
    return next((statement for _, statement in by_scale.values()), None)


def _borrow(
    body: Body, everyone: list[tuple[Body, list[Placed]]], other_sheets: list[Sheet], is_one_unit: bool
) -> Statement | None:
    """The unit of a table that states none."""
    table, sheet = body.table, body.table.grid.sheet
    near = [each for other, said in everyone if is_one_unit or other.table.grid.sheet is sheet for each in said]
    if stated := _sole_unit(near):
        return stated
    far = [statement for _, said in everyone for _, statement in said]
    far += [units.read_statement(text, is_title=False) for each in other_sheets for text in each.texts(_COVER_ROWS)]
    if elsewhere := next((each for each in far if each.scale and each.scale != 1), None):
        raise _ask(f"{table.place}: this table states no unit, and another sheet says '{elsewhere.text}'.")
    if table.shape.states_unit:
        raise _ask(f"{table.place}: this table does not state its unit.")
    return None


def _own_units(body: Body, batch: Batch, is_checked: bool) -> tuple[dict[int, float], np.ndarray | None]:
    """The units that headings, a row of units or a column of units state. Their currencies are noted."""

    def scale(text: str, row: int, column: int) -> float:
        statement = units.read_statement(text)
        batch.currencies.add(statement.currency)
        if text in ("", "1") or not is_checked:
            return 1 if text else np.nan
        if statement.is_unclear or not statement.is_only_unit:
            raise _ask(f"{body.table.grid.place(row, column)}: '{text}' is not a unit that Solvigil knows.")
        if statement.scale and statement.scale != 1:
            batch.list_under("amounts multiplied as their own headings or rows say", [text])
        return statement.scale or np.nan

    table = body.table
    chosen = [heading for band in body.bands for heading in band.columns.values()]
    columns = {heading.index: scale(heading.unit_text, table.header, heading.index) for heading in chosen}
    columns = {column: unit for column, unit in columns.items() if not np.isnan(unit)}
    for each in body.numbers.values():
        batch.currencies.update(map(units.currency_code, each.currency_signs))
    texts: dict[str, Coded] = {role: body.keys[role] for role in ("currency", "unit") if role in body.keys}
    if "currency" in texts:  # it may hold any code, or a unit too
        batch.currencies.update(text for text in texts["currency"].labels if len(text) == 3 and text.isupper())
        texts["currency"] = texts["currency"].map(lambda text: text if units.read_statement(text).is_only_unit else "")
    if body.is_long:
        texts["item"] = body.keys["item"].map(lambda text: Heading(0, "", (text,)).unit_text)
    rows = None
    for role, coded in texts.items():
        firsts = body.rows[np.unique(coded.codes, return_index=True)[1]]
        own = np.array([scale(*each, table.roles[role]) for each in zip(coded.labels, firsts, strict=True)])
        if not np.isnan(own).all():
            rows = own[coded.codes] if rows is None else np.fmax(rows, own[coded.codes])
    return columns, rows
