"""Loading files into a home, all or nothing, and withdrawing a load."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from solvigil import UserError
from solvigil.config import quarters
from solvigil.home import database, files
from solvigil.home.database import Connection
from solvigil.home.folder import Home
from solvigil.returns import basis, figures, ledger
from solvigil.returns.items import label_key
from solvigil.returns.ledger import Load
from solvigil.returns.readers import book
from solvigil.returns.readers import layout as layouts
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.layout import Layout
from solvigil.returns.readers.sheets import File
from solvigil.returns.readers.study import read_study
from solvigil.returns.readers.table import read_table
from solvigil.returns.register import Entry, merged_csv, read_entries

MAX_INSURERS = 50_000
TOTALS = "filed_as text, quarter int, line text, item text, printed double, parts double, source text"


@dataclass(frozen=True)
class Options:
    layout: str = ""
    basis: str = ""
    decimal: str = ""
    periods: Path | None = None
    register: Path | None = None
    simulated: bool = False
    from_inbox: bool = False  # nobody chose the layout and basis for this file, so it may overrule them


@dataclass
class Receipt:
    load: Load
    notes: list[str]
    is_new: bool = True
    changes: list[tuple[Any, ...]] = field(default_factory=list)

    def __str__(self) -> str:
        load = self.load
        if not self.is_new:
            return f"{load.file} is already load {load.number}. Nothing changed."
        span = " to ".join(dict.fromkeys(map(quarters.label, (load.quarters[0], load.quarters[-1]))))
        lines = [f"Load {load.number}: {load.figures:,} figures for {span} from {load.file}", *self.notes]
        if self.changes:
            lines.append(f"changes {len(self.changes):,} earlier figures (`solvigil export changes` lists all):")
            lines += ["  {} {} {} {}: {:,.2f} is now {:,.2f}".format(*change) for change in self.changes[:10]]
        return "\n  ".join(lines)


def _read(file: File, options: Options, labels: File | None) -> tuple[Layout, Batch]:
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


def _examine(
    home: Home, file: File, options: Options, labels: File | None, loads: list[Load], own: list[Entry] | None
) -> tuple[Receipt, Connection]:
    """Read and check one file without touching the home. The connection holds what would be stored."""
    layout, batch = _read(file, options, labels)
    table: pa.Table = batch.figures()
    if not len(table):
        raise UserError(f"{file.name} has a header and no figures under it. Check that it is the right file.")
    supplied = read_entries(Path(layout.register)) if layout.register else []
    supplied += [Entry(name, kind) for name, kind in batch.kinds.items() if kind == "reinsurer"]
    now, sha256 = datetime.now(UTC).isoformat(timespec="seconds"), hashlib.sha256(file.content).hexdigest()
    load = Load(len(loads) + 1, "", file.name, sha256, now, layout.name, "", 0, {}, {}, layout.regime, layout.currency)
    load.simulated, load.from_inbox = options.simulated, options.from_inbox
    load.register = [asdict(entry) for entry in supplied]

    connection, standing = database.connect(), ledger.standing(loads)
    connection.register("batch", table)
    names = figures.name_insurers(
        connection, "select *, 0 as load from batch", ledger.register(home, [*standing, load], own)
    )
    if len(names) > MAX_INSURERS:
        raise UserError(
            f"{file.name} names {len(names):,} insurers, over the limit of {MAX_INSURERS:,}. Check its columns."
        )
    repeats = connection.execute(f"select count(*) - count(distinct ({figures.KEY})) from versions").fetchall()[0][0]
    if repeats:
        figures.refuse_conflicts(connection)
    once = "qualify row_number() over (partition by filed_as, quarter, line, item order by source) = 1"
    connection.execute(f"create view figures as select * from batch {once if repeats else ''}")
    database.insert(connection, "totals", TOTALS, [astuple(total) for total in batch.totals])

    habit = next((each.basis for each in reversed(standing) if each.basis != basis.NO_FLOWS), "")
    stated = layout.basis or options.basis if options.from_inbox else options.basis or layout.basis
    load.basis, remarks = basis.settle(connection, file.name, stated, batch.written, habit)
    if remarks and stated and options.from_inbox and not layout.basis:
        raise UserError(f"{file.name} would be {remarks[0]}. Load it by hand with --basis.")
    sums = "select quarter, count(*), bit_xor(md5_number(concat_ws('|', filed_as, line, item, value, is_nil)))"
    for quarter, count, digest in connection.execute(f"{sums} from figures group by all order by all").fetchall():
        load.periods[str(quarter)] = files.digest(digest, load.basis, [t for t in batch.totals if t.quarter == quarter])
        load.figures += count
    load.lines = dict(connection.execute("select line, min(quarter) from figures group by all order by all").fetchall())
    load.key = files.digest(sha256, load.periods)
    if earlier := next((each for each in standing if each.key == load.key), None):
        return Receipt(replace(earlier, file=file.name), [], is_new=False), connection
    if standing and standing[0].simulated != load.simulated:
        held = f"select count(*) from names semi join ({figures.stored(home, standing[:1])}) using (filed_as)"
        if not connection.execute(held).fetchall()[0][0]:
            raise UserError(f"Simulated and real returns cannot share {home.root}. Name another folder with --home.")
    return Receipt(load, [*dict.fromkeys(batch.notes), *remarks]), connection


def load(home: Home, paths: Sequence[Path], options: Options) -> list[Receipt]:
    if not home.exists:
        # Nothing may be created for a file that is then refused, and there is no lock to take yet.
        prepared = _prepare(home, paths, options)
        with home.create().lock("ledger"):
            if not ledger.read(home):
                return _commit(home, *prepared)
    with home.lock("ledger"):
        return _commit(home, *_prepare(home, paths, options))


Examined = list[tuple[Receipt, Connection, list[File]]]


def _prepare(home: Home, paths: Sequence[Path], options: Options) -> tuple[list[Load], Examined, bytes | None]:
    loads, examined, own, register = ledger.read(home), [], None, None
    if options.register:
        given = read_entries(options.register)
        held = read_entries(home / "register.csv") if (home / "register.csv").exists() else []
        register = merged_csv(home / "register.csv", options.register) if not set(given) <= set(held) else None
        own = read_entries(File("register.csv", register)) if register else held
        ledger.register(home, [], own)
    labels = File.at(options.periods) if options.periods else None
    for path in paths:
        file = File.at(path)
        receipt, connection = _examine(home, file, options, labels, loads, own)
        loads += [receipt.load] * receipt.is_new
        examined.append((receipt, connection, [file, labels] if labels else [file]))
    return loads, examined, register


def _commit(home: Home, loads: list[Load], examined: Examined, register: bytes | None) -> list[Receipt]:
    home.create()
    new = [each for each in examined if each[0].is_new]
    for receipt, connection, originals in new:
        folder = home / "loads" / receipt.load.key
        for original in originals:
            files.write_bytes(folder / "original" / original.name, original.content)
        for table in ("figures", "totals"):
            with files.replacing(folder / f"{table}.parquet") as partial:
                connection.table(table).write_parquet(str(partial))
    if register:
        files.write_bytes(home / "register.csv", register)
    if new:
        _list_changes(home, ledger.standing(loads), [receipt for receipt, *_ in new])
        ledger.write(home, loads)
    return [receipt for receipt, *_ in examined]


def _list_changes(home: Home, loads: list[Load], receipts: list[Receipt]) -> None:
    touched = {quarter for receipt in receipts for quarter in receipt.load.quarters}
    if len(rivals := [load for load in loads if touched & set(load.quarters)]) > 1:
        connection = database.connect()
        figures.name_insurers(connection, figures.stored(home, rivals), ledger.register(home, loads))
        changes = connection.execute(figures.CHANGES).fetchall()
        for receipt in receipts:
            receipt.changes = [change for change in changes if change[-1] == receipt.load.number]


def withdraw(home: Home, which: str) -> Load:
    """Take back a load, by its number or its file's name. What it superseded stands again, and its file is kept."""
    with home.require().lock("ledger"):
        loads = ledger.read(home)
        matches = [load for load in ledger.standing(loads) if Path(which).name in (str(load.number), load.file)]
        if len(matches) != 1:
            fault = f"loads {', '.join(str(load.number) for load in matches)}" if matches else "no standing load"
            raise UserError(f"'{which}' matches {fault}. Give one number from `solvigil status`.")
        matches[0].withdrawn_at = datetime.now(UTC).isoformat(timespec="seconds")
        ledger.write(home, loads)
        return matches[0]
