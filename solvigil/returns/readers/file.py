"""One file's figures, by the layout that is named or recognised."""

from dataclasses import replace

from solvigil import UserError
from solvigil.returns.items import label_key
from solvigil.returns.options import Options
from solvigil.returns.readers import book
from solvigil.returns.readers import layout as layouts
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.layout import Layout
from solvigil.returns.readers.sheets import File
from solvigil.returns.readers.study import read_study
from solvigil.returns.readers.table import read_table


def read_file(file: File, options: Options, labels: File | None) -> tuple[Layout, Batch]:
    layout = layouts.read(options.layout) if options.layout else Layout()
    sheets, batch = file.sheets(layout.encoding), Batch()
    if options.from_inbox and layout.form != "table":
        layout = Layout()  # a regulator's workbook announces itself, and a study's is loaded by hand
    if len(sheets) > 1 and (not options.layout or options.from_inbox):
        layout = next((each for each in layouts.self_describing() if book.recognises(sheets, each)), layout)
    layout = replace(layout, decimal=options.decimal or layout.decimal)
    if layout.form == "statistical-book":
        book.read_book(sheets, layout, batch)
    elif layout.form == "sheet-per-insurer":
        read_study(sheets, layout, labels, batch)
    else:
        wanted = [
            s
            for s in sheets
            if (label_key(s.name) == label_key(layout.sheet) if layout.sheet and s.name else not s.hidden)
        ]
        if not wanted:
            raise UserError(f"{file.name} has no sheet '{layout.sheet}', only {', '.join(s.name for s in sheets)}.")
        read = [sheet.name for sheet in wanted if read_table(sheet, layout, batch)]
        if not read:
            names = " and ".join(
                f"'{name}'" for name in ({"insurer": "insurer", "period": "period"} | layout.columns).values()
            )
            raise UserError(
                f"{file.name} has no header with the columns {names}. Add them, or describe it with --layout."
            )
        if ignored := [sheet.name for sheet in sheets if sheet.name not in read]:
            batch.notes.append(f"ignored sheets: {', '.join(ignored)}")
    return layout, batch
