"""Reading and checking one file, without touching the home."""

import hashlib
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from solvigil import UserError
from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.home.folder import Home
from solvigil.returns import basis, ledger, sectors, staging
from solvigil.returns.ledger import Load
from solvigil.returns.options import Options, Question
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.file import Opened, open_file, read_figures
from solvigil.returns.readers.sheets import File
from solvigil.returns.receipt import Receipt
from solvigil.returns.register import Entry, read_entries


@dataclass
class Examined:
    receipt: Receipt
    connection: Connection  # holds the tables that would be stored, and `versions` with the insurers' names
    originals: list[File]


def examine(home: Home, file: File, options: Options, standing: list[Load], own: list[Entry] | None) -> Examined:
    """The load has no number or key yet. `own` stands in for the home's register."""
    periods = File.at(options.periods) if options.periods else None
    opened = open_file(file, options)
    layout, load = opened.layout, _describe(home, file, opened, options)
    batch = read_figures(opened, options, periods, ledger.register(home, [*standing, load], own))
    pa.default_memory_pool().release_unused()  # that of the file's text, which DuckDB can now use
    if not batch.runs:
        errors = f" {batch.errors[0].source} holds {batch.errors[0].error}." if batch.errors else ""
        raise UserError(f"{file.name} has a header and no figures under it.{errors} Check that it is the right file.")
    load.currency = options.currency or layout.currency or _named_currency(file, batch)
    year_end = options.year_end or layout.year_end
    load.register += [asdict(entry) for entry in _implied_entries(batch, year_end)]

    stated = layout.basis or options.basis if options.from_inbox else options.basis or layout.basis
    connection = database.connect()
    connection.execute("set preserve_insertion_order = false")  # to keep it, DuckDB would hold every row at once
    staging.stage(connection, file.name, batch, stated, ledger.register(home, [*standing, load], own), year_end)
    habit = next((each.basis for each in reversed(standing) if each.basis != basis.NO_FLOWS), "")
    load.basis, doubt = basis.settle(connection, file.name, stated, batch, habit)
    if doubt and options.from_inbox and not layout.basis:
        raise UserError(
            f"{file.name} would have its {basis.describe(load.basis, doubt)}. Load it by hand with --basis."
        )
    load.has_whole_years = "year" in batch.written and load.basis in ("ytd", "period")
    if load.basis != basis.NO_FLOWS:
        batch.note(basis.describe(load.basis, doubt, load.has_whole_years))
    staging.summarise(connection, load)
    return Examined(Receipt(load, batch.notes), connection, [file, periods] if periods else [file])


def _describe(home: Home, file: File, opened: Opened, options: Options) -> Load:
    supplied = read_entries(Path(opened.layout.register_file)) if opened.layout.register_file else []
    return Load(
        number=0,
        key="",
        file=file.name,
        sha256=hashlib.sha256(file.content).hexdigest(),
        loaded_at=datetime.now(UTC).isoformat(timespec="seconds"),
        layout=_movable(home, opened.layout_name),
        basis="",
        figures=0,
        periods={},
        lines={},
        regime=_movable(home, opened.layout.regime),
        simulated=options.simulated,
        from_inbox=options.from_inbox,
        register=[asdict(entry) for entry in supplied],
        answers=options.answers,
    )


def _movable(home: Home, name: str) -> str:
    """A file inside the home is named from there, so that it moves with the home."""
    if Path(name).is_relative_to(home.root):
        return f"./{Path(name).relative_to(home.root).as_posix()}"
    return name


def _named_currency(file: File, batch: Batch) -> str:
    named = sorted(batch.currencies - {""})
    if len(named) > 1:
        raise Question(
            f"{file.name} names both {named[0]} and {named[1]}, and a home holds one currency. Convert its amounts or, "
            "if all are in one, say which with --currency.",
            option="currency",
            choices=named,
        )
    if named:
        batch.note(f"currency read as {named[0]}")
    return named[0] if named else ""


def _implied_entries(batch: Batch, year_end: int) -> list[Entry]:
    """What the file's banners and the market's year end add to the register."""
    entries = {name: Entry(name, kind) for name, kind in batch.kinds.items() if kind == "reinsurer"}
    if year_end not in (0, 12):
        for name in dict.fromkeys(sectors.split(each)[0] for records in batch.records for each in records.names.labels):
            entries[name] = replace(entries.get(name, Entry(name)), year_end=year_end)
    return list(entries.values())
