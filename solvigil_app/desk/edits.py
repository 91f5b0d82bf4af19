"""The desk's edits to the tables that analysts also keep in Excel.

Each edit changes one row of the file as it is at that moment. Excel saves the whole file as it was when opened, so the
desk keeps a journal of its edits, and offers to put back any that vanish.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from solvigil import UserError
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil.returns.actions import read_actions
from solvigil.returns.decisions import read_decisions, read_overrides
from solvigil.returns.items import label_key, name_key, tidy
from solvigil.returns.readers import amounts
from solvigil.returns.readers.sheets import File
from solvigil.returns.records import FORMULA_START
from solvigil.returns.register import Register, read_entries
from solvigil.returns.sectors import GENERAL

Row = dict[str, str]

JOURNAL = "desk-edits.json"
READERS: dict[str, Callable[[Path], object]] = {
    "decisions.csv": read_decisions,
    "overrides.csv": read_overrides,
    "actions.csv": read_actions,
    "register.csv": lambda path: Register(read_entries(path)),
}
LAST_ROW_STANDS = ("decisions.csv", "overrides.csv")  # so an edit is a new row, and the earlier ones are the record
REFORMATTED_BY_EXCEL = ("value", "due", "done")
NOTHING_SEEN = files.digest([])


@dataclass(frozen=True)
class Edit:
    table: str
    key: Row  # the cells that say what it is about
    cells: Row

    @property
    def id(self) -> str:
        return files.digest(self.table, self.key)


class Conflict(UserError):
    def __init__(self, table: str, theirs: list[Row], seen: str) -> None:
        super().__init__(f"Somebody changed this in {table} after your page was shown.")
        self.theirs, self.seen = theirs, seen


class Table:
    """A file's cells as they are, with its delimiter, its title rows and its owner's own columns."""

    def __init__(self, home: Home, name: str) -> None:
        self.file = File.at(home / name)
        sheet = self.file.sheets()[0]
        self.delimiter, self.lines = sheet.delimiter, [list(line) for line in sheet.cells.rows]
        start = next((n for n, line in enumerate(self.lines) if "insurer" in map(label_key, line)), None)
        if start is None:
            raise UserError(f"{name} needs a header with the column insurer.")
        self.header = self.lines[start]
        self._blanks = {"sector": GENERAL} if name in LAST_ROW_STANDS else {}  # what an empty cell means
        self.columns = [cell if cell.startswith("#") else label_key(cell) for cell in self.header]
        self._by_insurer: dict[str, list[list[str]]] = defaultdict(list)
        for line in self.lines[start + 1 :]:
            self._by_insurer[name_key(self._row(line).get("insurer", ""))].append(line)

    def _row(self, line: list[str]) -> Row:
        return {column: tidy(cell) for column, cell in zip(self.columns, line, strict=False) if tidy(cell)}

    def _lines(self, key: Mapping[str, str]) -> list[list[str]]:
        def meaning(column: str, cell: str | None) -> str:
            return name_key(cell or self._blanks.get(column, ""))

        def matches(row: Row) -> bool:
            return all(meaning(column, row.get(column)) == meaning(column, value) for column, value in key.items())

        return [line for line in self._by_insurer.get(name_key(key["insurer"]), []) if matches(self._row(line))]

    def rows(self, key: Mapping[str, str]) -> list[Row]:
        return list(map(self._row, self._lines(key)))

    def seen(self, key: Mapping[str, str]) -> str:
        """A form carries this, to show that its author knew what stood."""
        return files.digest(self.rows(key))

    def holds(self, edit: Edit) -> bool:
        def is_same(column: str, held: str, written: str) -> bool:
            if column in REFORMATTED_BY_EXCEL:
                return bool(held) == bool(written)
            return tidy(written) in held if column == "aliases" else held == tidy(written)

        return any(
            all(is_same(column, row.get(column, ""), cell) for column, cell in edit.cells.items())
            for row in self.rows(edit.key)
        )

    def apply(self, edit: Edit) -> bytes:
        standing = [] if edit.table in LAST_ROW_STANDS else self._lines(edit.key)
        if not standing:
            self.lines.append([])
        line = standing[-1] if standing else self.lines[-1]
        for column, cell in (edit.cells if standing else edit.key | edit.cells).items():
            if column not in self.columns:
                self.columns.append(column)
                self.header.append(column)
            line += [""] * (len(self.columns) - len(line))
            line[self.columns.index(column)] = self._written(column, cell)
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(self.lines)
        return text.getvalue().encode("utf-8-sig")

    def _written(self, column: str, cell: str) -> str:
        if column == "value" and re.fullmatch(r"-?[\d.]+", cell):
            others = (self._row(line).get("value", "") for line in self.lines)
            return cell.replace(".", amounts.decimal_mark(others, self.delimiter) or ".")
        return f"'{cell}" if cell.startswith(FORMULA_START) else cell


def save(home: Home, edit: Edit, seen: str | None = None) -> None:
    """The file is replaced only if a run could read it, and nobody has written to it in the meantime."""
    with home.create().lock("ledger"), workspace(home) as scratch:  # `load --register` writes under the same lock
        table = Table(home, edit.table)
        if seen is not None and seen != table.seen(edit.key):
            raise Conflict(edit.table, table.rows(edit.key), table.seen(edit.key))
        content = table.apply(edit)
        (scratch / edit.table).write_bytes(content)
        READERS[edit.table](scratch / edit.table)
        if (home / edit.table).read_bytes() != table.file.content:
            raise UserError(f"{edit.table} was saved by another program this instant. Send the form again.")
        files.write_bytes(home / edit.table, content)
        earlier = _journal(home).get(edit.id)
        if earlier and edit.table not in LAST_ROW_STANDS:
            edit = Edit(edit.table, edit.key, earlier.cells | edit.cells)
        _write_journal(home, _journal(home) | {edit.id: edit})


def lost(home: Home) -> list[Edit]:
    """The desk's edits that their files no longer hold."""
    journal, gone = _journal(home).values(), []
    for name in sorted({edit.table for edit in journal}):
        with suppress(UserError):  # a file that cannot be read is reported as such
            table = Table(home, name)
            gone += [edit for edit in journal if edit.table == name and not table.holds(edit)]
    return gone


def put_back(home: Home, which: str) -> None:
    for edit in lost(home):
        if which == edit.id:
            save(home, edit)


def let_go(home: Home, which: str) -> None:
    with home.lock("ledger"):
        _write_journal(home, {key: edit for key, edit in _journal(home).items() if key != which})


def _journal(home: Home) -> dict[str, Edit]:
    kept = files.read_json(home / JOURNAL) if (home / JOURNAL).exists() else []
    return {edit.id: edit for edit in (Edit(**each) for each in kept)}


def _write_journal(home: Home, journal: Mapping[str, Edit]) -> None:
    files.write_json(home / JOURNAL, list(map(asdict, journal.values())))
