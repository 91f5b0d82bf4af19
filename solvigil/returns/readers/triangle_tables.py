"""Finding claims triangles on a sheet, and what each column of one holds."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from solvigil import UserError
from solvigil.config.words import WORDS
from solvigil.returns.items import TRIANGLE_MEASURES, label_key, label_keys
from solvigil.returns.readers import amounts, units
from solvigil.returns.readers.grid import Grid
from solvigil.returns.readers.gridding import grid_of
from solvigil.returns.readers.headers import USUAL, Table
from solvigil.returns.readers.headings import Heading
from solvigil.returns.readers.layout import Shape
from solvigil.returns.readers.sheet import Sheet

_WORDS = {name: list(map(label_key, words)) for name, words in WORDS["triangles"].items()}
_ROLES = USUAL | {role: [*USUAL.get(role, []), *_WORDS[role]] for role in ("item", "period", "development")}
_NUMBERED = re.compile(r"\D{0,20}?(\d{1,3})(?:\.0+)?\D{0,10}")  # 12, 12.0, 12m, Year 1
_DATED = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


@dataclass(frozen=True)
class Column:
    """Amounts. What it leaves empty is given by each row."""

    heading: Heading
    measure: str = ""
    period: str = ""
    lag: int | None = None  # as headed


def _says(text: str, words: list[str]) -> int:
    """Where the first of these words stands in a text, or -1."""
    places = [f"_{label_key(text)}_".find(f"_{word}_") for word in words]
    return min((place for place in places if place >= 0), default=-1)


def measure_in(text: str) -> str:
    """The measure that a label names first. "Incurred, with IBNR" is incurred, and "Paid link ratios" is none."""
    places = {place: measure for measure in TRIANGLE_MEASURES if (place := _says(text, _WORDS[measure])) >= 0}
    return places[min(places)] if places and _says(text, _WORDS["not_net_amounts"]) < 0 else ""


def form_in(texts: list[str]) -> str:
    """Cumulative or incremental, from the first text that says."""
    return next(
        (form for text in texts for form in ("incremental", "cumulative") if _says(text, _WORDS[form]) >= 0), ""
    )


def captions(table: Table) -> list[str]:
    """What may say which triangle this is, nearest first."""
    sheet = table.grid.sheet
    return [*reversed(table.titles), sheet.name, Path(sheet.file).stem]


def labelled(role: str, titles: list[str]) -> str:
    """From "Insurer: Acacia" over the table, in one cell or in two."""
    found = ""
    for title, following in pairwise([*titles, ""]):
        label, _, value = title.partition(":")
        if label_key(label) in _ROLES[role]:
            found = value.strip() or following
    return found


def _is_accident_year(cell: str, shape: Shape) -> bool:
    """A corner such as "Accident year / Development year" counts."""
    keys = [*USUAL["accident_year"], *label_keys(filter(None, [shape.columns.get("accident_year")]))]
    return label_key(re.split(r"[/\\(]", cell)[0]) in keys


def find_triangles(sheet: Sheet, shape: Shape) -> list[Table]:
    """Each table with a column of accident years, whether under or beside the last."""
    corners = label_keys(text for text in sheet.texts() if text[0].isalpha() and _is_accident_year(text, shape))
    if not corners:
        return []
    grid, tables = grid_of(sheet), []
    headers, floor = grid.rows_with(corners), 0
    for header, following in pairwise([*headers, grid.height]):
        row = grid.row(header)
        leads = [index for index, cell in enumerate(row) if _is_accident_year(cell, shape)]
        if not leads:
            continue
        indent = leads[0] - next(index for index, cell in enumerate(row) if cell)
        spans = [range(*edges) for edges in pairwise([0, *(lead - indent for lead in leads[1:]), len(row)])]
        end = following if following == grid.height else _last_figures(grid, header, following, leads[0]) + 1
        above = grid.rows(range(floor, header))
        for lead, span in zip(leads, spans, strict=True):
            table = Table(grid, shape, header, span, _roles(row, span, shape) | {"accident_year": lead}, header)
            table.titles = [cell for cells in above for cell in cells[span.start : span.stop] if cell]
            _read_headings(table, end)
            tables.append(table)
        floor = end
    return tables


def _last_figures(grid: Grid, header: int, following: int, lead: int) -> int:
    """The last row before the next table's titles."""
    for number in range(following - 1, header, -1):
        row = grid.row(number)
        if row[lead] and any(map(amounts.is_amount, row[lead + 1 :])) and label_key(row[lead]) not in _ROLES["period"]:
            return number
    return header


def _roles(row: list[str], span: range, shape: Shape) -> dict[str, int]:
    columns = {label_key(row[index]): index for index in reversed(span) if row[index]}
    roles: dict[str, int] = {}
    for role in ("insurer", "period", "line", "sector", "item", "value", "development", "unit", "currency"):
        keys = [label_key(shape.columns.get(role, "")), *_ROLES[role]]
        if found := [columns[key] for key in keys if key in columns]:
            roles[role] = found[0]
    return roles


def _read_headings(table: Table, end: int) -> None:
    """The development years may have a row of their own, under a heading that spans them."""
    grid, start = table.grid, table.header + 1
    cells = grid.row(table.header)
    below = grid.row(start) if start < end else cells
    if not below[table.roles["accident_year"]] and sum(map(_is_development, below[table.span.start :])) > 1:
        table.roles = {role: index for role, index in table.roles.items() if not _is_development(below[index])}
        cells, start = [lower or upper for upper, lower in zip(cells, below, strict=True)], start + 1
    table.body = range(start, end)
    others = [index for index in table.span if cells[index] and index not in table.roles.values()]
    table.headings = [Heading(index, grid.column_name(index), (cells[index],)) for index in others]


def _is_development(cell: str) -> bool:
    return bool(_DATED.search(cell) or _NUMBERED.fullmatch(cell))


def find_columns(table: Table) -> list[Column]:
    """None where nothing says what the amounts are."""
    if "value" in table.roles:
        index = table.roles["value"]
        heading = Heading(index, table.grid.column_name(index), (table.grid.row(table.header)[index],))
        columns = [Column(heading)]
    else:
        columns = [column for heading in table.headings if (column := _column(heading))]
    if any(column.period or column.lag is not None for column in columns):
        # Beside a triangle, a column such as "Latest paid" repeats it.
        columns = [column for column in columns if column.measure in ("", "earned_premium")]
    if "item" in table.roles or all(column.measure for column in columns):
        return columns
    named = [text for text in captions(table) if measure_in(text) or _says(text, _WORDS["not_net_amounts"]) >= 0]
    if not named or not measure_in(named[0]):
        return []
    return [Column(each.heading, each.measure or measure_in(named[0]), each.period, each.lag) for each in columns]


def _column(heading: Heading) -> Column | None:
    text = units.split_heading(heading.text)[0] or heading.text
    if measure := measure_in(text):
        return Column(heading, measure)
    if _DATED.search(text):
        return Column(heading, period=text)
    numbered = _NUMBERED.fullmatch(text)
    return Column(heading, lag=int(numbered[1])) if numbered else None


def years_after(lags: list[int], place: str) -> dict[int, int]:
    """Years since the end of the accident year, for development headed 0, 1, 2 or 1, 2, 3 or 12, 24, 36."""
    lags = sorted(set(lags))
    if all(lag % 12 == 0 for lag in lags) and lags[-1] > 0:
        lags_in_years = [lag // 12 for lag in lags]
    elif len(lags) == 1 or min(later - earlier for earlier, later in pairwise(lags)) == 1:
        lags_in_years = lags
    else:
        raise UserError(
            f"{place}: development is headed {', '.join(map(str, lags[:3]))}, which is not in whole years. "
            "Head it 1, 2, 3 or 12, 24, 36, or with the date of each valuation."
        )
    first = min(lags_in_years[0], 1)
    return {lag: years - first for lag, years in zip(lags, lags_in_years, strict=True)}
