"""Sheets with no header: a row for each period of a separate list, and a column for each item of the layout."""

import numpy as np
import pyarrow as pa

from solvigil import UserError
from solvigil.config.periods import PeriodReader
from solvigil.returns.items import tidy
from solvigil.returns.options import Question
from solvigil.returns.readers import amounts, dating
from solvigil.returns.readers.grid import Grid
from solvigil.returns.readers.headers import Table
from solvigil.returns.readers.headings import Heading
from solvigil.returns.readers.layout import Shape, signed
from solvigil.returns.readers.sheet import column_letter
from solvigil.returns.readers.sheets import File


def listed_periods(file: File | None, returns: str) -> list[str]:
    if file is None:
        message = f"The rows of {returns} carry no periods. Name the file that lists them with --periods."
        raise Question(message, option="periods")
    sheet = file.sheets()[0]
    rows = enumerate(sheet.cells.rows)
    cells = [(sheet.place(n, column), tidy(cell)) for n, row in rows for column, cell in enumerate(row) if tidy(cell)]
    reader = PeriodReader((cell for _, cell in cells), is_strict=True)
    while cells and not reader.is_period(cells[0][1]):
        del cells[0]  # a heading
    for place, cell in cells:
        dating.read_period(reader, cell, place)
    return [cell for _, cell in cells]


def unheaded_table(grid: Grid, shape: Shape, periods: list[str]) -> Table | None:
    """The sheet as an ordinary table, with the periods as a further column. None if it has no figures."""
    rows = grid.rows(range(grid.height))
    filled = [number for number, row in enumerate(rows) if any(map(amounts.is_amount, row))]
    if not filled:
        return None
    # Rows are matched to periods by position, so the count must leave no doubt.
    start, width = filled[-1] + 1 - len(periods), len(shape.order)
    if start not in (0, filled[0]) or len(grid.columns) != width:
        raise UserError(
            f"{grid.sheet.prefix} has {filled[-1] + 1} rows of {len(grid.columns)} columns, for {len(periods)} periods "
            f"in the list and {width} items in the layout. Give each period a row, of zeros if not filed."
        )
    labels = [""] * start + periods + [""] * (grid.height - filled[-1] - 1)
    is_number = np.column_stack([grid.is_number, np.zeros(grid.height, bool)])
    dated = Grid(grid.sheet, [*grid.columns, pa.array(labels)], is_number, grid.lengths, [])
    terms = {index: signed(item) for index, item in enumerate(shape.order) if item}
    items = {item: [f"{'-' if sign < 0 else ''}${column_letter(index)}"] for index, (sign, item) in terms.items()}
    table = Table(dated, shape.replace(items=items), start, range(width + 1), {"period": width}, start)
    table.body = range(start, grid.height)
    table.headings = [Heading(index, column_letter(index), ("",)) for index in range(width)]
    table.titles = [cell for row in rows[:start] for cell in row if cell]
    return table
