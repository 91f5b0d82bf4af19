"""Which tables of a file each of a layout's shapes describes."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from solvigil import UserError
from solvigil.config import quarters
from solvigil.config.periods import PeriodReader
from solvigil.config.words import WORDS
from solvigil.returns.items import label_key, label_keys
from solvigil.returns.options import Question
from solvigil.returns.readers import measures, study
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.grid import Grid
from solvigil.returns.readers.gridding import grid_of
from solvigil.returns.readers.headers import Table, find_tables
from solvigil.returns.readers.layout import Layout, Shape
from solvigil.returns.readers.sheet import Sheet
from solvigil.returns.readers.sheets import File
from solvigil.returns.wording import some

_JOINERS = label_keys(WORDS["labels"]["joiners"])
_TITLE_ROWS = 15


def says(text: str, phrase: str) -> bool:
    """Whether a text has the phrase's words in order, even if some are run together."""

    def words(sentence: str) -> list[str]:
        return [word for word in label_key(sentence).split("_") if word not in _JOINERS]

    return not phrase or bool(re.search(f"_{'_?'.join(words(phrase))}_", f"_{'_'.join(words(text))}_"))


def recognises(sheets: list[Sheet], layout: Layout) -> bool:
    visible = [sheet for sheet in sheets if not sheet.hidden]
    if len(visible) < 2:
        return False
    texts = [text for sheet in visible for text in sheet.texts(_TITLE_ROWS)]
    titled = sum(says(text, layout.title) for text in texts)
    return titled >= (1 if any(says(text, layout.recognise) for text in texts) else 3)


@dataclass
class Locator:
    sheets: list[Sheet]
    layout: Layout
    periods: File | None  # the list that --periods names
    batch: Batch
    _grids: dict[tuple[Sheet, bool], Grid] = field(default_factory=dict)
    _sentences: dict[Sheet, list[str]] = field(default_factory=dict)

    def locate(self, shapes: list[Shape]) -> list[list[Table]]:
        """Each shape's tables, with the insurer, the period or the line that a tab or a title gives."""
        found = [self._tables(shape) for shape in shapes]
        untimed = [table for tables in found for table in tables if not _has_period(table)]
        if untimed:
            _date_by_titles(untimed, must_agree=len(shapes) > 1)
        return found

    def _tables(self, shape: Shape) -> list[Table]:
        file, wanted = self.sheets[0].file, label_key(shape.sheet or shape.tab)
        tabbed = [sheet for sheet in self.sheets if wanted and label_key(sheet.name) in (wanted, "")]
        if shape.sheet and not tabbed:
            raise UserError(
                f"{file} has no sheet '{shape.sheet}', only {some([each.name for each in self.sheets], 12)}."
            )
        if shape.tab and tabbed and tabbed[0].name:
            tables = self._on_sheets(tabbed, shape, by_title=False)
        elif shape.sheet:
            tables = self._on_sheets(tabbed, shape, by_title=True)
        elif shape.tab and not shape.title:
            tables = []
        else:
            # A sheet that the layout knows by its name holds no other table, unless a title finds one beside it.
            names = [each.tab or ("" if shape.title else each.sheet) for each in self.layout.tables]
            claimed = label_keys(names) - {""}
            free = [sheet for sheet in self.sheets if label_key(sheet.name) not in claimed]
            tables = self._on_sheets([sheet for sheet in free if not sheet.hidden], shape, by_title=True)
            if shape.title and not tables:
                tables = self._on_sheets([sheet for sheet in free if sheet.hidden], shape, by_title=True)
        if tables:
            return tables
        name = shape.title or shape.tab
        if name and not shape.required:
            self.batch.list_under(
                "figures stay undefined, as no table was found for", [f"{shape.sector} {name}".strip()]
            )
        elif name:
            raise UserError(f"{file} has no table titled '{name}' with the layout's columns. Is it the right layout?")
        elif shape.required:
            raise _no_header(file, shape)
        return []

    def _on_sheets(self, sheets: list[Sheet], shape: Shape, by_title: bool) -> list[Table]:
        shared = self.layout.sector_titles.get(shape.sector, self.layout.title)
        phrases = [phrase for phrase in (shared, shape.title) if phrase and by_title]
        listed = study.listed_periods(self.periods, self.sheets[0].file) if shape.order else []
        found = []
        for sheet in sheets:
            if phrases and not _is_titled(self._sentences_on(sheet), phrases):
                continue
            own = _named_by_tab(shape, sheet)
            if shape.sheets_are == "period" and not _is_period(own.period, shape.period_pattern):
                continue
            grid = self._grid(sheet, shape.transposed)
            tables = list(filter(None, [study.unheaded_table(grid, own, listed)])) if listed else find_tables(grid, own)
            tables = [table for table in tables if _is_titled(table.titles, phrases)]
            complete = [table for table in tables if _is_complete(table)]
            if complete and not self.layout.tables:
                skipped = [table.place for table in tables if table not in complete and len(table.body)]
                self.batch.list_under("ignored tables that lack the columns of the others", skipped)
            found += complete
        return found

    def _sentences_on(self, sheet: Sheet) -> list[str]:
        if sheet not in self._sentences:
            self._sentences[sheet] = [text for text in set(sheet.texts(None)) if not text[-1].isdigit() or " " in text]
        return self._sentences[sheet]

    def _grid(self, sheet: Sheet, transposed: bool) -> Grid:
        if (sheet, transposed) not in self._grids:
            self._grids[sheet, transposed] = self._grid(sheet, False).turned() if transposed else grid_of(sheet)
        return self._grids[sheet, transposed]


def _named_by_tab(shape: Shape, sheet: Sheet) -> Shape:
    """A text file has no tab, so its own name serves."""
    if not shape.sheets_are:
        return shape
    return shape.model_copy(update={shape.sheets_are: sheet.name or Path(sheet.file).stem})


def _is_titled(texts: list[str], phrases: list[str]) -> bool:
    return all(any(says(text, phrase) for text in texts) for phrase in phrases)


def _has_period(table: Table) -> bool:
    return "period" in table.roles or bool(table.shape.period) or any(b.period for b in measures.find_bands(table))


def _is_complete(table: Table) -> bool:
    return not table.missing_roles and (bool(table.shape.title or table.shape.tab) or _has_period(table))


def _no_header(file: str, shape: Shape) -> Question:
    usual = {role: role for role in ("insurer", "period") if not getattr(shape, role) and shape.sheets_are != role}
    names = " and ".join(f"'{name}'" for name in (usual | shape.columns).values())
    message = f"{file} has no header with the columns {names}. Add them, or draft a --layout with `solvigil layout`."
    return Question(message, option="layout")


def title_period(title: str, pattern: str = "") -> str:
    """The period that ends a title, before any brackets."""
    words = re.sub(r"(\s*\([^)]*\))+\s*$", "", title).rstrip(". ").split()
    endings = [" ".join(words[start:]) for start in range(max(len(words) - 4, 0), len(words))]
    return next((ending for ending in endings if _is_period(ending, pattern)), "")


def _is_period(text: str, pattern: str) -> bool:
    return PeriodReader([text], pattern, is_strict=True).is_period(text)


def _date_by_titles(tables: list[Table], must_agree: bool) -> None:
    """The titles of hidden sheets are seldom kept up, so they count only if no other gives a period."""
    visible = [table for table in tables if not table.grid.sheet.hidden]
    stated = {}
    for table in visible or tables:
        periods = [title_period(title, table.shape.period_pattern) for title in table.titles]
        if period := next(filter(None, periods), ""):
            stated[table] = period
    reader = PeriodReader(stated.values())
    distinct = {_quarter_or_label(reader, period): table for table, period in stated.items()}
    if len(distinct) != 1 and (must_agree or len(stated) < len(tables)):
        said = " and ".join(f"{period} over {table.place}" for period, table in distinct.items()) or "no period"
        raise UserError(
            f"{tables[0].grid.sheet.file}: the titles give {said}. End each in one date, as in 'ended 31.12.2025', "
            "or give the layout a period."
        )
    for table in tables:
        table.shape = table.shape.replace(period=stated.get(table) or next(iter(stated.values())))


def _quarter_or_label(reader: PeriodReader, period: str) -> str:
    try:
        return quarters.label(reader.quarter(period))
    except ValueError:
        return period
