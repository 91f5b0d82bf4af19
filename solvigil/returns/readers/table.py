"""From a table's panel to figures. Sums, signs, lines and totals mean the same here, whatever the table's shape."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solvigil import UserError
from solvigil.config.periods import PeriodReader
from solvigil.returns import sectors
from solvigil.returns.items import IS_FLOW, TOTAL, line_key, tidy
from solvigil.returns.readers import amounts, dating, headings, labels, totals
from solvigil.returns.readers.batch import Batch, ErrorCell, PrintedTotal, Records
from solvigil.returns.readers.body import filled_down
from solvigil.returns.readers.grid import Coded
from solvigil.returns.readers.known import KnownInsurers
from solvigil.returns.readers.numbers import Holds
from solvigil.returns.readers.panel import Panel, Series, refuse_text

_MOST_NAMELESS = 1000


def add_figures(panel: Panel, rank: int, register: KnownInsurers, batch: Batch) -> None:
    """`rank` is the place of the table's shape in the layout."""
    table, shape = panel.body.table, panel.body.table.shape
    if "insurer" not in table.roles:
        panel = replace(panel, names=Coded.constant(tidy(shape.insurer), len(panel.firsts)))
    stated = [*panel.periods.labels, *(band.period for band in panel.body.bands), shape.period]
    reader = PeriodReader(stated, shape.period_pattern, is_strict=True)
    is_dated = panel.periods.where(reader.is_period) | ("period" not in table.roles)
    # A total often leaves its period out, and has that of the rows above.
    dated = replace(panel, periods=filled_down(panel.periods, is_dated))
    is_total = totals.total_rows(dated, _is_labelled_total(panel, is_dated), register, batch)
    _refuse_incomplete(panel, reader, ~is_total, is_dated)
    batch.list_under("total rows left out", [name or "one with no name" for name in panel.names.take(is_total).labels])
    if is_total.all():
        return
    lines = totals.class_names(panel, ~is_total, batch)
    _note_kinds(panel, is_total, batch)

    kept = np.flatnonzero(~is_total)
    names = _businesses(panel, kept, batch)
    records: dict[str, Records] = {}
    checks = _checked_totals(dated, is_total, is_dated)
    for series in panel.series:
        band = series.band
        if band.period not in records:
            label = band.period or shape.period
            periods = panel.periods.take(kept) if "period" in table.roles else Coded.constant(label, len(kept))
            place = partial(_period_place, panel, series, kept)
            months, written = dating.last_months(periods, names, reader, place, shape, register, batch)
            records[band.period] = Records(names, months, written, rank)
        line = _lines(panel, series, lines, kept)
        is_figure = line.where(bool)
        if is_figure.any():
            refuse_text(panel, series, np.bincount(kept[is_figure], minlength=len(is_total)) > 0)
            _add_series(panel, series, kept, records[band.period], line, checks, batch)


def _businesses(panel: Panel, kept: np.ndarray, batch: Batch) -> Coded:
    """Each record's name, with the sector that its row or else the layout gives."""
    usual = sectors.sector_key(panel.body.table.shape.sector)
    stated = panel.sectors.take(kept).map(lambda sector: sector or usual)
    if stated.labels == [""]:
        return panel.names.take(kept)
    batch.list_under("sectors", filter(None, stated.labels))
    return panel.names.take(kept).paired(stated).map(lambda pair: sectors.as_filed(*pair))


def _period_place(panel: Panel, series: Series, kept: np.ndarray, position: int) -> str:
    table = panel.body.table
    if "period" in table.roles:
        return panel.place(kept[position], "period")
    return table.grid.place(table.header, series.terms[0].column) if series.band.period else table.place


def _is_labelled_total(panel: Panel, is_dated: np.ndarray) -> np.ndarray:
    body, named = panel.body, panel.body.table.shape.total_rows
    body.found.update(each for each in named if any(headings.fits(name, each) for name in panel.names.labels))
    is_total = panel.names.where(lambda name: labels.is_total(name) or any(headings.fits(name, each) for each in named))
    is_total |= panel.names.where(labels.is_breakdown)
    is_total |= ~is_dated & panel.periods.where(labels.says_total)
    nameless = np.flatnonzero(panel.names.where(lambda name: not name))[:_MOST_NAMELESS]
    for record, row in zip(nameless, body.table.grid.rows(panel.rows[nameless]), strict=False):
        others = [cell for column, cell in enumerate(row) if column != body.table.roles.get("item")]
        has_no_period = "period" in body.table.roles and not panel.periods.at(record)
        is_total[record] |= has_no_period or any(map(labels.says_total, others))
    return is_total


def _refuse_incomplete(panel: Panel, reader: PeriodReader, is_figure: np.ndarray, is_dated: np.ndarray) -> None:
    if (nameless := is_figure & panel.names.where(lambda name: not name or amounts.is_error(name))).any():
        raise UserError(
            f"{panel.place(int(nameless.argmax()), 'insurer')}: these figures have no insurer. Fill in the name or, "
            "if it is the one above, add fill_down = true to the layout."
        )
    if (undated := is_figure & ~is_dated).any():
        record = int(undated.argmax())
        dating.read_period(reader, panel.periods.at(record), panel.place(record, "period"))


def _lines(panel: Panel, series: Series, lines: dict[str, str | None], kept: np.ndarray) -> Coded:
    """Each record's line, or "" where its class is left out. A balance belongs to the whole company."""
    fixed = series.measure.line or ("" if series.band.line else panel.body.table.shape.line)
    if fixed or series.band.line or panel.lines.labels == [""]:
        line = Coded.constant(line_key(fixed) if fixed else lines[series.band.line] or "", len(kept))
    else:
        line = panel.lines.take(kept).map(lambda label: lines[label] or "")
    return line if IS_FLOW[series.measure.item] else line.map(lambda each: each and TOTAL)


def _note_kinds(panel: Panel, is_total: np.ndarray, batch: Batch) -> None:
    """A banner gives the kind of the insurers under it, down to the next banner or total."""
    rows, table = panel.rows, panel.body.table
    titled = [(-1, kind) for title in table.titles if (kind := table.banner_kind(title))]
    banners = [*titled[-1:], *panel.body.banners]
    ends = np.sort([*rows[is_total], *(row for row, _ in banners), table.grid.height])
    for start, kind in banners:
        is_under = (rows > start) & (rows < ends[np.searchsorted(ends, start, "right")])
        for name in panel.names.take(is_under).labels:
            batch.kinds.setdefault(name, kind)


def _checked_totals(panel: Panel, is_total: np.ndarray, is_dated: np.ndarray) -> list[tuple[int, list[np.ndarray]]]:
    """Each row labelled plainly as a total, and what it may close: its own section, or every row above it."""
    table = panel.body.table
    is_checked = is_total & is_dated & panel.names.where(labels.is_bare_total)
    if table.grid.transposed or not is_checked.any():  # a transposed table runs over several sheets
        return []
    rows, checks = panel.rows, []
    for records in totals.groups(panel):
        for total in records[is_checked[records]]:
            above = records[records < total]
            parts = above[~is_total[above]]
            if len(parts):
                breaks = [*rows[above[is_total[above]]], *(row for row, _ in panel.body.banners)]
                start = max((row for row in breaks if row < rows[parts[-1]]), default=-1)
                checks.append((total, [parts[rows[parts] > start], parts]))
    return checks


def _add_series(
    panel: Panel,
    series: Series,
    kept: np.ndarray,
    records: Records,
    line: Coded,
    checks: list[tuple[int, list[np.ndarray]]],
    batch: Batch,
) -> None:
    grid, item = panel.body.table.grid, series.measure.item
    values = series.printed if np.all(series.unit == 1) else series.printed * series.unit
    is_figure = line.where(bool)
    is_whole = len(kept) == len(values) and is_figure.all()
    figures = values if is_whole else np.where(is_figure, values[kept], np.nan)
    batch.add(records, line, item, figures, *_sources(panel, series, kept))

    for total, choices in checks:
        position = np.searchsorted(kept, choices[0][-1])
        if is_figure[position] and not np.isnan(values[total]):
            parts = min(
                (float(np.nansum(values[each])) for each in choices), key=lambda each: abs(each - values[total])
            )
            start, rest = _sources(panel, series, np.array([total]))
            key = int(records.months[position]) // 3, line.at(position), item
            batch.totals.append(PrintedTotal(None, *key, float(values[total]), parts, start + rest[0].as_py()))
    for term in series.terms:
        for position in np.flatnonzero(is_figure & (panel.holds(term)[kept] == Holds.ERROR)):
            row = panel.body.rows[term.positions[kept[position]]]
            figure = records.names.at(position), int(records.months[position]) // 3, line.at(position), item
            batch.errors.append(
                ErrorCell(*figure, grid.columns[term.column][row].as_py(), grid.place(row, term.column))
            )


def _sources(panel: Panel, series: Series, records: np.ndarray) -> tuple[str, pa.Array]:
    """Each figure's cells, as a start that all share and the rest."""
    grid = panel.body.table.grid
    pieces: list[str | pa.Array] = []
    for term in series.terms:
        row = grid.row_names.take(panel.body.rows[term.positions[records]])
        column = grid.column_name(term.column)
        pieces += [
            "-" if term.sign < 0 else "+" if pieces else "",
            *((row, column) if grid.transposed else (column, row)),
        ]
    start = grid.sheet.prefix
    while isinstance(pieces[0], str):
        start += pieces.pop(0)
    rest = pieces[0] if len(pieces) == 1 else pc.binary_join_element_wise(*pieces, "")
    return start, rest
