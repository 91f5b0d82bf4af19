"""A workbook with a sheet for each insurer, a row for each period, and no header."""

from functools import partial

from solvigil import UserError
from solvigil.config.quarters import PeriodReader
from solvigil.returns.items import line_key, tidy
from solvigil.returns.readers import amounts
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.layout import Layout
from solvigil.returns.readers.sheets import File, Sheet


def _periods(file: File) -> list[int]:
    sheet = file.sheets()[0]
    cells = [(n, column, cell) for n, row in enumerate(sheet.rows) for column, cell in enumerate(row) if tidy(cell)]
    reader, periods = PeriodReader(cell for *_, cell in cells), []
    for row, column, cell in cells:
        try:
            periods.append(reader.read(cell)[0])
        except ValueError as error:
            if periods:  # anything before the first period is a heading
                raise UserError(f"{sheet.place(row, column)}: {error}") from None
    return periods


def read_study(sheets: list[Sheet], layout: Layout, labels: File | None, batch: Batch) -> None:
    if labels is None:
        raise UserError(f"The rows of {sheets[0].file} carry no periods. Name the file that lists them with --periods.")
    periods, width = _periods(labels), len(layout.order)
    batch.written.add("quarter")
    for sheet in sheets:
        filled = [number for number, row in enumerate(sheet.rows) if any(map(amounts.is_amount, row))]
        if not filled:
            batch.notes.append(f"ignored sheet with no figures: {sheet.name}")
            continue
        # Rows are matched to periods by position, so the count must leave no doubt.
        start = filled[-1] + 1 - len(periods)
        if start not in (0, filled[0]) or len(sheet.rows[0]) != width:
            raise UserError(
                f"{sheet.prefix} has {filled[-1] + 1} rows of {len(sheet.rows[0])} columns, but {labels.name} lists "
                f"{len(periods)} periods and the layout {width} items. Give each period a row, of zeros if not filed."
            )
        numbers = range(start, start + len(periods))
        columns = [[sheet.rows[number][index] for number in numbers] for index in range(width)]
        mark = layout.decimal or amounts.decimal_mark(columns, sheet.delimiter)
        for index, item in enumerate(layout.order):
            places = list(map(partial(sheet.place, column=index), numbers))
            values = [
                value * (layout.unit or 1) for value in amounts.parse_column(columns[index], mark, places.__getitem__)
            ]
            batch.add(tidy(sheet.name), periods, line_key(layout.line), item, values, places)
