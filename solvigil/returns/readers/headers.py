"""Finding the tables on a sheet by their headers: one under another, side by side, and with headers of several rows."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from solvigil.config.periods import PeriodReader
from solvigil.config.words import WORDS
from solvigil.returns.items import IS_FLOW, label_key, label_keys
from solvigil.returns.readers import amounts, units
from solvigil.returns.readers.grid import Grid
from solvigil.returns.readers.headings import SEPARATOR, Heading, address
from solvigil.returns.readers.layout import AREA, Shape
from solvigil.returns.readers.sheet import HEADER_ROWS, column_index

USUAL = {role: list(map(label_key, labels)) for role, labels in WORDS["headings"].items()}
MAX_HEADER_HEIGHT = 4
_BANNERS = {label_key(label): kind for kind, labels in WORDS["banners"].items() for label in labels}


@dataclass(eq=False)
class Table:
    grid: Grid
    shape: Shape
    header: int  # the row that names the roles
    span: range  # its columns
    roles: dict[str, int]  # the column of the insurer, the period and so on
    top: int = 0  # the first row of the header
    body: range = field(default_factory=lambda: range(0))
    headings: list[Heading] = field(default_factory=list)  # of the other columns
    titles: list[str] = field(default_factory=list)

    @property
    def place(self) -> str:
        return self.grid.place(self.header, min(self.roles.values(), default=self.span.start))

    @property
    def missing_roles(self) -> list[str]:
        return [role for role in self.shape.columns if role not in self.roles]

    def banner_kind(self, text: str) -> str:
        """The kind of insurer that a banner announces, or "" for any other text."""
        own = {label_key(label): kind for label, kind in self.shape.banners.items()}
        return (_BANNERS | own).get(label_key(text), "")


def find_tables(grid: Grid, shape: Shape) -> list[Table]:
    """Each header that names the shape's leading column, with the rows down to the next."""
    rows, columns = _bounds(grid, shape)
    tables: list[Table] = []
    for number in _header_rows(grid, shape, rows, columns):
        if tables and number < tables[-1].body.start:
            continue
        row = grid.row(number)
        for span in _spans(row, shape, columns):
            table = Table(grid, shape, number, span, _roles(grid, row, span, shape))
            if _is_header(table, row):
                _read_header(table, rows)
                _place_under(table, [each for each in tables if each.header < number], rows)
                tables.append(table)
    return tables


def _bounds(grid: Grid, shape: Shape) -> tuple[range, range]:
    rows, columns = range(grid.height), range(len(grid.columns))
    if match := AREA.fullmatch(shape.range):
        left, top, right, bottom = match.groups()
        down, along = slice(int(top) - 1, bottom and int(bottom)), slice(column_index(left), column_index(right) + 1)
        return (rows[along], columns[down]) if grid.transposed else (rows[down], columns[along])
    return rows, columns


def _leading_roles(shape: Shape) -> list[str]:
    return ["item", "period", "line"] if shape.insurer or shape.sheets_are == "insurer" else ["insurer"]


def _wanted(role: str, shape: Shape) -> list[str]:
    """The keys that a role's heading may have. A column named by its letter, or by having no heading, has none."""
    if role in shape.columns:
        label = shape.columns[role]
        return [label_key(label)] if label and not address(label) else []
    taken = label_keys([*shape.named_labels, *(label for other, label in shape.columns.items() if other != "period")])
    return [key for key in USUAL[role] if key not in taken]


def _header_rows(grid: Grid, shape: Shape, rows: range, columns: range) -> list[int]:
    keys = {key for role in _leading_roles(shape) for key in _wanted(role, shape)}
    if keys:
        return [number for number in grid.rows_with(keys) if number in rows]
    # The leading column has no heading to look for, so the header is known by its other cells.
    keys = {key for role in shape.columns for key in _wanted(role, shape)}
    keys = keys or label_keys(label.split(SEPARATOR)[-1] for label in shape.named_labels if not address(label))
    for number, row in zip(rows, grid.rows(rows[:HEADER_ROWS]), strict=False):
        cells = row[columns.start : columns.stop]
        if keys & label_keys(cells) if keys else any(cells[1:]) and not units.read_statement(" ".join(cells)).scale:
            return [number]
    return []


def _spans(row: list[str], shape: Shape, columns: range) -> list[range]:
    """Tables side by side repeat the leading heading, each as far from its table's edge."""
    keys = [label_key(cell) for cell in row]
    wanted = next((key for key in _wanted(_leading_roles(shape)[0], shape) if key in keys), None)
    leads = [index for index in columns if keys[index] == wanted]
    if len(leads) < 2:
        return [columns]
    indent = leads[0] - next(index for index in columns if row[index])
    edges = [columns.start, *(lead - indent for lead in leads[1:]), columns.stop]
    spans = [range(start, stop) for start, stop in pairwise(edges)]
    has_period = {any(keys[index] in _wanted("period", shape) for index in span) for span in spans}
    return spans if len(has_period) == 1 else [columns]


def _roles(grid: Grid, row: list[str], span: range, shape: Shape) -> dict[str, int]:
    columns = {label_key(row[index]): index for index in reversed(span)}
    roles: dict[str, int] = {}
    for role in USUAL:
        label = shape.columns.get(role)
        if label == "":
            found = [index for index in span if not row[index] and _has_words(grid, index)]
        elif label and address(label):
            found = [index for index in span if grid.column_name(index) == address(label)]
        else:
            found = [columns[key] for key in _wanted(role, shape) if key in columns]
        if found := [index for index in found if index not in roles.values()]:
            roles[role] = found[0]
    if "value" in roles and not ("item" in roles or shape.item):
        del roles["value"]
    if "item" in roles and "value" not in roles and "item" not in shape.columns and IS_FLOW.keys() & columns.keys():
        del roles["item"]
    return roles


def _has_words(grid: Grid, column: int) -> bool:
    cells = grid.columns[column][: 2 * HEADER_ROWS].to_pylist()
    return sum(any(map(str.isalpha, cell)) for cell in cells) > sum(map(amounts.is_amount, cells))


def _is_header(table: Table, row: list[str]) -> bool:
    cells = [row[index] for index in table.span if row[index]]
    is_unheaded = not any(_wanted(role, table.shape) for role in _leading_roles(table.shape))
    is_led = any(role in table.roles for role in _leading_roles(table.shape))
    is_labels = len(table.roles) > 1 or not _has_amounts(cells, table.shape)
    return is_led and is_labels and (len(cells) > 1 or is_unheaded or _is_subheading(table, table.header + 1))


def _has_amounts(cells: list[str], shape: Shape) -> bool:
    periods = PeriodReader(cells, shape.period_pattern, is_strict=True)
    return any(amounts.is_amount(cell) and not periods.is_period(cell) for cell in cells)


def _other_cells(table: Table, number: int) -> dict[int, str]:
    row = table.grid.row(number)
    return {index: row[index] for index in table.span if row[index] and index not in table.roles.values()}


def _is_subheading(table: Table, number: int) -> bool:
    """True for a row with labels over the figures, and nothing new over the insurers."""
    if not 0 <= number < table.grid.height:
        return False
    row, header = table.grid.row(number), table.grid.row(table.header)
    cells = list(_other_cells(table, number).values())
    is_free = all(row[index] in ("", header[index]) for index in table.roles.values())
    if not cells or not is_free or _has_amounts(cells, table.shape) or all(map(amounts.is_error, cells)):
        return False
    # A nameless row of totals may well hold 2000.
    return not any(map(amounts.is_amount, cells)) or (len(cells) > 1 and all(map(_is_year, cells)))


def _is_year(cell: str) -> bool:
    return bool(re.match(r"(19|20)\d\d(?!\d{3})", cell)) or not amounts.is_amount(cell)


def _is_numbering(table: Table, row: list[str]) -> bool:
    """Official forms number their columns in a row of their own."""
    cells = [row[index].strip("()") for index in table.span if row[index]]
    has_name = all(row[index] for index in table.roles.values())
    return has_name and len(cells) > 2 and cells == [str(number + 1) for number in range(len(cells))]


def _is_unit(cell: str) -> bool:
    """True for a unit, understood or not, that is not the end of a heading."""
    statement = units.read_statement(cell)
    return statement.is_only_unit or (statement.is_unclear and units.split_heading(cell)[0] in ("", cell))


def _read_header(table: Table, rows: range) -> None:
    grid = table.grid
    levels = [_other_cells(table, table.header)]
    table.top, below = table.header, table.header + 1
    column_units: dict[int, str] = {}
    while below in rows and below - table.header <= MAX_HEADER_HEIGHT:
        cells = _other_cells(table, below)
        is_units = any(map(_is_unit, cells.values()))
        if is_units and not _has_amounts([cell for cell in cells.values() if cell.strip("'0")], table.shape):
            if len(cells) == 1:
                table.titles += cells.values()
            else:
                column_units = cells
        elif _is_subheading(table, below):
            levels.append(cells)
        elif not _is_numbering(table, grid.row(below)):
            break
        below += 1
    while table.top - 1 in rows and len(levels) < MAX_HEADER_HEIGHT and _is_upper_heading(table, levels[0]):
        table.top -= 1
        levels.insert(0, _other_cells(table, table.top))
    for lower, upper in pairwise(reversed(levels)):
        _spread(upper, lower)
    table.body = range(below, rows.stop)
    table.headings = [
        Heading(index, grid.column_name(index), tuple(level.get(index, "") for level in levels), unit)
        for index in table.span
        if index not in table.roles.values()
        for unit in [column_units.get(index, "")]
    ]


def _is_upper_heading(table: Table, lower: dict[int, str]) -> bool:
    """A lone cell is a title, unless it stands over the first heading or the layout names it."""
    cells = _other_cells(table, table.top - 1)
    if not _is_subheading(table, table.top - 1) or not lower or cells.keys() - lower.keys():
        return False
    named = label_keys(part for label in table.shape.named_labels for part in label.split(SEPARATOR))
    if len(cells) == 1 and not named & label_keys(cells.values()):
        (text,) = cells.values()
        statement = units.read_statement(text)
        return min(lower) in cells and not (statement.scale or statement.currency or statement.is_unclear)
    return True


def _spread(upper: dict[int, str], lower: dict[int, str]) -> None:
    """A heading merged over several columns is held by the first alone."""
    for index in sorted(lower):
        if index not in upper and index - 1 in upper and index - 1 in lower:
            upper[index] = upper[index - 1]


def _place_under(table: Table, earlier: list[Table], rows: range) -> None:
    """Give the table its titles, and end the tables above it there. Text that touches their figures is their footer."""
    above = [each for each in earlier if each.body.stop > table.top or each.header == earlier[-1].header]
    above = [each for each in above if each.span.start < table.span.stop and table.span.start < each.span.stop]
    floor = max([rows.start, table.top - HEADER_ROWS, *(each.body.start for each in above)])
    gap = [row[table.span.start : table.span.stop] for row in table.grid.rows(range(floor, table.top))]
    start = len(gap) if above else 0
    while start and not any(map(_is_figure, gap[start - 1][1:])):
        start -= 1
    if above:
        start = next((offset for offset in range(start, len(gap)) if not any(gap[offset])), start)
    for each in above:
        each.body = range(each.body.start, min(each.body.stop, floor + start))
    if table.grid.transposed:
        lead = min(table.roles.values())
        table.titles += [cell for column in table.grid.columns[table.span.start : lead] for cell in column.to_pylist()]
        table.headings = [heading for heading in table.headings if heading.index > lead]
    table.titles = [text for text in [*(cell for row in gap[start:] for cell in row), *table.titles] if text]


def _is_figure(cell: str) -> bool:
    return amounts.is_amount(cell) or amounts.is_error(cell) or cell in WORDS["cells"]["nil"]
