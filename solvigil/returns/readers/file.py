"""One file's figures, by the layout that is named or recognised."""

from dataclasses import dataclass

from solvigil import UserError
from solvigil.config.periods import compile_pattern
from solvigil.returns.options import Options, Question
from solvigil.returns.readers import layout as layouts
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.body import Body, read_body
from solvigil.returns.readers.known import KnownInsurers
from solvigil.returns.readers.layout import Layout, Shape
from solvigil.returns.readers.locate import Locator, recognises
from solvigil.returns.readers.panel import read_panel
from solvigil.returns.readers.scales import find_scales
from solvigil.returns.readers.sheet import Sheet
from solvigil.returns.readers.sheets import File
from solvigil.returns.readers.table import add_figures
from solvigil.returns.readers.triangle_tables import find_triangles
from solvigil.returns.readers.triangles import add_triangles, refuse_unnamed
from solvigil.returns.wording import some


@dataclass(frozen=True)
class Opened:
    sheets: list[Sheet]
    layout_name: str
    layout: Layout


def open_file(file: File, options: Options) -> Opened:
    name, layout = layouts.read(options.layout) if options.layout else ("", Layout())
    if options.from_inbox and (layout.recognise or layout.order):
        name, layout = "", Layout()  # the one announces itself, and the other needs its list of periods
    sheets = file.sheets(layout.encoding)
    if len(sheets) > 1 and (not options.layout or options.from_inbox):
        name, layout = next((each for each in layouts.self_describing() if recognises(sheets, each[1])), (name, layout))
    return Opened(sheets, name, layout)


def read_figures(opened: Opened, options: Options, periods: File | None, register: KnownInsurers) -> Batch:
    batch, layout = Batch(), opened.layout
    if options.period_pattern:
        try:
            compile_pattern(options.period_pattern)
        except ValueError as error:
            raise UserError(f"--period-pattern: {error}") from None
    shapes = layout.shapes(options.answers)
    visible = [] if layout.tables else [sheet for sheet in opened.sheets if not sheet.hidden]
    triangles = [table for sheet in visible for table in find_triangles(sheet, shapes[0])]
    sheets = [sheet for sheet in opened.sheets if sheet not in {table.grid.sheet for table in triangles}]
    if triangles:
        add_triangles(triangles, options.triangles, register, batch)
        shapes = [shape.replace(required=False) for shape in shapes if sheets]
    found = Locator(sheets, layout, periods, batch).locate(shapes)
    bodies = [[read_body(table, batch, only_named=bool(layout.tables)) for table in tables] for tables in found]
    for shape, own in zip(shapes, bodies, strict=True):
        _refuse_absent(own, shape.named_labels, shape)
        _refuse_no_items(own, batch)
        _note_gaps(own, shape, batch)

    used = {body.table.grid.sheet for own in bodies for body in own}
    unused = [sheet for sheet in sheets if sheet not in used]
    filled = [(rank, body) for rank, own in enumerate(bodies) for body in own if len(body.rows)]
    covers = [sheet for sheet in unused if not sheet.hidden]
    scales = find_scales([body for _, body in filled], covers, bool(layout.tables), batch)
    for (rank, body), scale in zip(filled, scales, strict=True):
        panel = read_panel(body, scale)
        if panel.series:
            add_figures(panel, rank, register, batch)
    for shape, own in zip(shapes, bodies, strict=True):
        _refuse_absent(own, [*shape.skip_rows, *shape.skip_classes, *shape.total_rows, shape.total_class], shape)

    if not batch.runs:
        refuse_unnamed(triangles)
    if unused:  # every one, since any may hold figures that the user counts on
        batch.note(f"ignored sheets: {some([sheet.name for sheet in unused], most=100)}")
    batch.list_under("cells with errors, which become queries", [each.source for each in batch.errors])
    if (encoding := opened.sheets[0].encoding) not in ("", "utf-8", "ascii", layout.encoding):
        batch.note(f"text read as {encoding}. If names look wrong, give the layout an encoding")
    return batch


def _refuse_absent(bodies: list[Body], labels: list[str], shape: Shape) -> None:
    """A label that fits nothing is a slip in the layout, or a change in the file."""
    found = {label for body in bodies for label in body.found}
    if bodies and (absent := [label for label in labels if label and label not in {*found, *shape.optional}]):
        raise UserError(
            f"{bodies[0].table.place}: the table has no {some([repr(label) for label in absent])}, which the layout "
            "names. Mend the file or the layout, or list it under `optional`."
        )


def _refuse_no_items(bodies: list[Body], batch: Batch) -> None:
    if any(len(body.table.body) for body in bodies) and not any(body.measures for body in bodies):
        kind, note = ("row", "ignored items") if bodies[0].is_long else ("column", "ignored columns")
        raise Question(
            f"{bodies[0].table.place}: no {kind} is a known item (found {some(batch.listed.get(note, ['none']))}). "
            "Use names such as gross_written_premium, or draft a --layout with `solvigil layout`.",
            option="layout",
        )


def _note_gaps(bodies: list[Body], shape: Shape, batch: Batch) -> None:
    for body in bodies:
        if absent := [label for label in shape.named_labels if label not in body.found]:
            batch.list_under("labels that a table lacks", [f"{label} at {body.table.place}" for label in absent])
