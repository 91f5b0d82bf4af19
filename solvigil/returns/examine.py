"""Reading and checking one file, without touching the home."""

import hashlib
from dataclasses import asdict, astuple, dataclass
from datetime import UTC, datetime
from pathlib import Path

from solvigil import UserError
from solvigil.home import database, files
from solvigil.home.database import Connection
from solvigil.home.folder import Home
from solvigil.returns import basis, figures, ledger
from solvigil.returns.ledger import Load
from solvigil.returns.options import Options
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.file import read_file
from solvigil.returns.readers.layout import Layout
from solvigil.returns.readers.sheets import File
from solvigil.returns.receipt import Receipt
from solvigil.returns.register import Entry, read_entries

MAX_INSURERS = 50_000
TABLES = ("figures", "totals")
TOTALS = "filed_as text, quarter int, line text, item text, printed double, parts double, source text"


@dataclass
class Examined:
    receipt: Receipt
    connection: Connection  # holds the `TABLES` that would be stored, and `versions` with the insurers' names
    originals: list[File]


def examine(home: Home, file: File, options: Options, standing: list[Load], own: list[Entry] | None) -> Examined:
    """The load has no number or key yet. `own` stands in for the home's register."""
    labels = File.at(options.periods) if options.periods else None
    layout, batch = read_file(file, options, labels)
    table = batch.figures()
    if not len(table):
        raise UserError(f"{file.name} has a header and no figures under it. Check that it is the right file.")
    load = _describe(home, file, layout, batch, options)

    connection = database.connect()
    connection.register("batch", table)
    register = ledger.register(home, [*standing, load], own)
    names = figures.name_insurers(connection, "select *, 0 as load from batch", register)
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
        raise UserError(f"{file.name} would have its {remarks[0]}. Load it by hand with --basis.")
    _summarise(connection, load, batch)
    receipt = Receipt(load, [*dict.fromkeys(batch.notes), *remarks])
    return Examined(receipt, connection, [file, labels] if labels else [file])


def _describe(home: Home, file: File, layout: Layout, batch: Batch, options: Options) -> Load:
    supplied = read_entries(Path(layout.register)) if layout.register else []
    supplied += [Entry(name, kind) for name, kind in batch.kinds.items() if kind == "reinsurer"]
    return Load(
        number=0,
        key="",
        file=file.name,
        sha256=hashlib.sha256(file.content).hexdigest(),
        loaded_at=datetime.now(UTC).isoformat(timespec="seconds"),
        layout=_movable(home, layout.name),
        basis="",
        figures=0,
        periods={},
        lines={},
        regime=_movable(home, layout.regime),
        currency=options.currency or layout.currency,
        simulated=options.simulated,
        from_inbox=options.from_inbox,
        register=[asdict(entry) for entry in supplied],
    )


def _movable(home: Home, name: str) -> str:
    """A file inside the home is named from there, so that it moves with the home."""
    if Path(name).is_relative_to(home.root):
        return f"./{Path(name).relative_to(home.root).as_posix()}"
    return name


def _summarise(connection: Connection, load: Load, batch: Batch) -> None:
    sums = connection.execute("""
        select quarter, count(*), bit_xor(md5_number(concat_ws('|', filed_as, line, item, value, is_nil))),
            bit_xor(hash(concat_ws('|', filed_as, line, item, source)))
        from figures group by all order by all
    """).fetchall()
    for quarter, count, values, cells in sums:
        totals = [total for total in batch.totals if total.quarter == quarter]
        load.periods[str(quarter)] = files.digest(values, load.basis, totals)
        load.cells[str(quarter)] = files.digest(cells)
        load.figures += count
    load.lines = dict(connection.execute("select line, min(quarter) from figures group by all order by all").fetchall())
