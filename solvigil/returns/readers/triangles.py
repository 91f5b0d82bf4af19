"""Claims triangles as figures. A cell becomes the item of its measure and accident year, as of its valuation."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from solvigil import UserError
from solvigil.config.periods import PeriodReader
from solvigil.returns import sectors
from solvigil.returns.items import line_key, triangle_item
from solvigil.returns.readers import dating, increments, labels, numbers
from solvigil.returns.readers.batch import Batch, ErrorCell, Records
from solvigil.returns.readers.body import Body, filled_down
from solvigil.returns.readers.grid import Coded
from solvigil.returns.readers.headers import Table
from solvigil.returns.readers.known import KnownInsurers
from solvigil.returns.readers.measures import Band
from solvigil.returns.readers.numbers import Holds
from solvigil.returns.readers.scales import Scale, find_scales
from solvigil.returns.readers.triangle_tables import (
    Column,
    captions,
    find_columns,
    form_in,
    labelled,
    measure_in,
    years_after,
)

_YEAR = re.compile(r"(?:[AF]Y ?)?((?:19|20)\d\d)(?:\.0+)?([/-](?:\d\d){1,2})?", re.IGNORECASE)


def add_triangles(tables: list[Table], form: str, register: KnownInsurers, batch: Batch) -> None:
    """`form` is the user's word on whether triangles that do not say are cumulative or incremental."""
    found = {table: find_columns(table) for table in tables}
    batch.list_under(
        "ignored triangles, not named paid or incurred", [each.place for each in tables if not found[each]]
    )
    bodies = [_body(table, columns, tables, batch) for table, columns in found.items() if columns]
    bodies = [body for body in bodies if len(body.rows)]
    for body, scale in zip(bodies, find_scales(bodies, [], False, batch), strict=True):
        cells = _cells(body, found[body.table], scale, register, batch)
        for (measure, said), own in cells.groupby(["measure", "form"], sort=False):
            said = said or form_in(captions(body.table))
            _add(increments.cumulative(own, measure, said, form, batch), measure, body.table, batch)


def refuse_unnamed(tables: list[Table]) -> None:
    """For a file that has given no figures."""
    if unnamed := [table for table in tables if not find_columns(table)]:
        raise UserError(
            f"{unnamed[0].place}: nothing says whether this triangle is of net claims paid or incurred. Say so in a "
            "title over it or on its tab, or give it the columns paid and incurred."
        )


def _accident_year(label: str) -> int:
    """Or 0. The year 2019/20 is named by its end, as fiscal years are."""
    match = _YEAR.fullmatch(label)
    return int(match[1]) + bool(match[2]) if match else 0


def _body(table: Table, columns: list[Column], tables: list[Table], batch: Batch) -> Body:
    """The rows of figures, with an insurer, a line and any period for each."""
    grid, shape, rows = table.grid, table.shape, np.arange(table.body.start, table.body.stop)
    keys = {role: grid.coded(index, table.body) for role, index in table.roles.items() if role != "value"}
    if shape.fill_down:
        keys = {role: filled_down(coded, coded.where(bool)) for role, coded in keys.items()}
    # A name at the top of a sheet holds for every triangle on it, until another is given.
    before = [each for each in tables[: tables.index(table) + 1] if each.grid is grid]
    for role in ("insurer", "line", "period", "sector"):
        tab = grid.sheet.name if shape.sheets_are == role else ""
        stated = next(filter(None, (labelled(role, each.titles) for each in reversed(before))), "")
        keys.setdefault(role, Coded.constant(stated or tab or getattr(shape, role), len(rows)))

    used = [column.heading.index for column in columns]
    batch.list_under("ignored columns", [each.text for each in table.headings if each.index not in used])
    band = Band("", "", [], {column.heading.address: column.heading for column in columns})
    body = Body(table, [], [band], rows, keys, mark=shape.decimal or numbers.decimal_mark(grid, used, rows))
    body.numbers = {index: numbers.read_numbers(grid, index, rows, body.mark, shape.blanks) for index in used}
    has_amount = np.any([each.holds == Holds.AMOUNT for each in body.numbers.values()], axis=0)
    is_year, is_total = keys["accident_year"].where(_accident_year), keys["insurer"].where(labels.is_total)
    others = keys["accident_year"].take(has_amount & ~is_year).labels
    batch.list_under("rows left out, as they are not one accident year", [each or "one with none" for each in others])
    batch.list_under("total rows left out", keys["insurer"].take(is_total).labels)
    notes = rows[~has_amount & ~is_year][:50]
    body.remarks = [(grid.place(row, table.span.start), grid.row(row)[table.span.start]) for row in notes]
    is_wanted = np.ones(len(rows), bool)
    if "item" in keys:
        is_wanted = keys["item"].where(measure_in)
        batch.list_under("ignored items", list(filter(None, keys["item"].take(~is_wanted & is_year).labels)))
    body.keep(is_year & ~is_total & is_wanted)
    if (nameless := body.keys["insurer"].where(lambda name: not name)).any():
        raise UserError(
            f"{grid.place(body.rows[nameless.argmax()], table.roles['accident_year'])}: this triangle has no insurer. "
            "Give every row one in a column headed insurer, or write 'Insurer:' and the name over the triangle."
        )
    return body


def _lags(body: Body, columns: list[Column]) -> dict[Column, np.ndarray]:
    """For the columns that give development and not a date, each row's years since its accident year."""
    table = body.table
    if headed := [column.lag for column in columns if column.lag is not None]:
        years = years_after(headed, table.place)
        # A premium beside the triangle is known from the accident year's first valuation.
        return {each: np.full(len(body.rows), 0 if each.lag is None else years[each.lag]) for each in columns}
    if any(column.period for column in columns):
        return {column: np.zeros(len(body.rows), int) for column in columns if not column.period}
    if "period" in table.roles or "development" not in table.roles:
        return {}
    stated = body.keys["development"]
    if not all(re.fullmatch(r"\d+(\.0+)?", label) for label in stated.labels):
        raise UserError(f"{table.place}: give every row its development as a whole number, or give it a period.")
    given = np.array(list(map(float, stated.labels)), int)
    if given.min() > 1900:
        lags = given[stated.codes] - _years(body)
    else:
        lags = np.array(list(map(years_after(given.tolist(), table.place).get, given)))[stated.codes]
    return dict.fromkeys(columns, lags)


def _years(body: Body) -> np.ndarray:
    stated = body.keys["accident_year"]
    return np.array(list(map(_accident_year, stated.labels)))[stated.codes]


def _texts(coded: Coded) -> np.ndarray:
    return np.array(coded.labels, object)[coded.codes]


def _cells(body: Body, columns: list[Column], scale: Scale, register: KnownInsurers, batch: Batch) -> pd.DataFrame:
    """A row for each cell, blank ones too."""
    table, grid, names, years = body.table, body.table.grid, body.keys["insurer"], _years(body)

    def months_of(periods: Coded) -> np.ndarray:
        def place(record: int) -> str:
            return grid.place(body.rows[record], table.roles.get("period", table.roles["accident_year"]))

        reader = PeriodReader([*periods.labels, *(each.period for each in columns)], table.shape.period_pattern, True)
        return dating.last_months(periods, names, reader, place, table.shape, register, batch)[0]

    lags, periods = _lags(body, columns), body.keys["period"]
    is_across = bool(lags) or any(column.period for column in columns)
    # Where development runs across, a period is the date of the latest diagonal.
    latest = months_of(periods) if any(periods.labels) or not is_across else None
    year_ends = months_of(Coded.of(map(str, years))) if latest is None else 12 * years + latest % 12
    sector = body.keys["sector"].map(sectors.sector_key)
    businesses = names.paired(sector).map(lambda pair: sectors.as_filed(*pair))
    parts = []
    for column in columns:
        index = column.heading.index
        if (is_text := body.numbers[index].holds >= Holds.TEXT).any():
            raise numbers.refusal(grid, body.rows[is_text.argmax()], index, body.mark)
        if column.period:
            months = months_of(Coded.constant(column.period, len(years)))
        elif column in lags:
            months = year_ends + 12 * lags[column]
        else:
            months = months_of(periods)
        label = Coded.constant(column.heading.text, len(years)) if column.measure else body.keys["item"]
        part = {
            "insurer": _texts(businesses),
            "line": _texts(body.keys["line"].map(line_key)),
            "measure": column.measure or _texts(label.map(measure_in)),
            "form": _texts(label.map(lambda text: form_in([text]))),
            "accident_year": years,
            "month": months,
            "value": body.numbers[index].values * scale.of(index, np.arange(len(years))),
            "is_error": body.numbers[index].holds == Holds.ERROR,
            "row": body.rows,
            "column": index,
            "cell": np.char.add(grid.column_name(index), (body.rows + 1).astype(str)),
        }
        parts.append(pd.DataFrame(part).assign(is_later=False if latest is None else months > latest))
    return _observed(pd.concat(parts, ignore_index=True), table, is_across, batch)


def _observed(cells: pd.DataFrame, table: Table, is_across: bool, batch: Batch) -> pd.DataFrame:
    """Without what a square holds outside its triangle: projections, and the zeros that formulas leave."""
    has_amount, is_early = cells["value"].fillna(0) != 0, cells["month"] // 12 < cells["accident_year"]
    if (wrong := cells[has_amount & is_early]).size:
        place = table.grid.place(wrong["row"].iloc[0], wrong["column"].iloc[0])
        raise UserError(f"{place}: these claims are valued before their accident year began. Check the two dates.")
    if (has_amount & cells["is_later"]).any():
        batch.list_under("cells after the triangle's period left out, at", [table.place])
    is_kept = ~is_early & ~cells["is_later"]
    if is_across:
        is_kept &= cells["month"] <= cells["month"].where(has_amount & is_kept).groupby(cells["insurer"]).transform(
            "max"
        )
    return cells[is_kept]


def _add(cells: pd.DataFrame, measure: str, table: Table, batch: Batch) -> None:
    grid = table.grid
    for cell in cells[cells["is_error"]].itertuples():
        figure = cell.insurer, int(cell.month) // 3, cell.line, triangle_item(measure, cell.accident_year)
        error = grid.columns[cell.column][cell.row].as_py()
        batch.errors.append(ErrorCell(*figure, error, grid.place(cell.row, cell.column)))
    for year, own in cells[cells["value"].notna()].groupby("accident_year"):
        months, written = own["month"].to_numpy(np.int32), Coded.constant("", len(own))  # so it says nothing of flows
        records, sources = Records(Coded.of(own["insurer"]), months, written, 0), pa.array(own["cell"].tolist())
        values, item = own["value"].to_numpy(), triangle_item(measure, int(year))
        batch.add(records, Coded.of(own["line"]), item, values, grid.sheet.prefix, sources)
