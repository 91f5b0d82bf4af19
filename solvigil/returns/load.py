"""Loading files into a home, all or nothing, and withdrawing a load."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from solvigil import UserError
from solvigil.home import database, files
from solvigil.home.folder import Home
from solvigil.returns import basis, figures, guards, ledger, preview, resubmission, staging
from solvigil.returns.examine import Examined, examine
from solvigil.returns.ledger import Load
from solvigil.returns.options import Options
from solvigil.returns.readers.sheets import File
from solvigil.returns.receipt import Receipt
from solvigil.returns.register import Entry, merged_csv, read_entries, unmatched
from solvigil.returns.wording import some


@dataclass
class Draft:
    """What a home would hold once a command's files are loaded."""

    loads: list[Load]
    is_ledger_lost: bool = False
    entries: list[Entry] | None = None  # of the register, if --register adds to it
    register: bytes | None = None
    receipts: list[Receipt] = field(default_factory=list)
    to_store: list[Examined] = field(default_factory=list)


def load(home: Home, paths: Sequence[Path], options: Options) -> list[Receipt]:
    if not home.exists:
        # Nothing may be created for a file that is then refused, and there is no lock to take yet.
        draft = _prepare(home, paths, options)
        with home.create().lock("ledger"):
            if not ledger.read_unchecked(home):
                return _commit(home, draft)
    with home.create().lock("ledger"):
        return _commit(home, _prepare(home, paths, options))


def dry_run(home: Home, paths: Sequence[Path], options: Options) -> list[Receipt]:
    """The receipts that `load` would give, or its refusal. Nothing is written."""
    draft = _prepare(home, paths, options)
    for examined in draft.to_store:
        examined.receipt.notes += preview.describe(examined.connection)
    return draft.receipts


def withdraw(home: Home, which: str) -> Load:
    """Take back a load, by its number or its file's name. What it superseded stands again, and its file is kept."""
    with home.require().lock("ledger"):
        loads = ledger.read_unchecked(home)
        withdrawn = _withdraw(loads, which)
        ledger.write(home, loads)
        return withdrawn


def _withdraw(loads: list[Load], which: str) -> Load:
    matches = [load for load in ledger.standing(loads) if Path(which).name in (str(load.number), load.file)]
    if len(matches) != 1:
        fault = f"loads {', '.join(str(load.number) for load in matches)}" if matches else "no standing load"
        raise UserError(f"'{which}' matches {fault}. Give one number from `solvigil status`.")
    matches[0].withdrawn_at = datetime.now(UTC).isoformat(timespec="seconds")
    return matches[0]


def _prepare(home: Home, paths: Sequence[Path], options: Options) -> Draft:
    draft = _open_ledger(home)
    replaced = None if options.replace is None else _withdraw(draft.loads, str(options.replace))
    if options.register:
        _add_register(home, draft, options.register)
    given = [File.at(path) for path in paths]
    given = [file for file in given if not _restore(home, draft, file, options)]
    for file in given:
        _add(home, draft, file, options)
    notes = draft.receipts[-1].notes
    if replaced:
        notes.append(f"takes the place of load {replaced.number} ({replaced.file}), which is withdrawn")
    if options.register or draft.receipts[-1].is_new:
        notes += _unmatched(home, draft)
    if draft.is_ledger_lost:
        notes.append(_ledger_note(home, draft.loads))
    return draft


def _open_ledger(home: Home) -> Draft:
    """A lost ledger is taken from its spare copy, or else started afresh."""
    for name in (ledger.LEDGER, ledger.SPARE):
        try:
            return Draft(ledger.read_unchecked(home, name), is_ledger_lost=name != ledger.LEDGER)
        except ledger.LostLedger:
            continue
    return Draft([], is_ledger_lost=True)


def _ledger_note(home: Home, loads: list[Load]) -> str:
    listed = {load.file for load in loads}
    unlisted = sorted({path.name for path in (home / "loads").glob("*/original/*")} - listed)
    if unlisted:
        return f"{ledger.LEDGER} is restored without {some(unlisted)}, which {home / 'loads'} keeps. Load them again"
    return f"{ledger.LEDGER} is restored"


def _add_register(home: Home, draft: Draft, path: Path) -> None:
    own = home / "register.csv"
    draft.entries = ledger.own_entries(home)
    if not set(read_entries(path)) <= set(draft.entries):
        draft.register = merged_csv(own, path)
        draft.entries = read_entries(File(own.name, draft.register))
    ledger.register(home, [], draft.entries)


def _unmatched(home: Home, draft: Draft) -> list[str]:
    """A note on the register's rows and aliases that no return uses, as a slip in one leaves two insurers for one."""
    entries = ledger.own_entries(home) if draft.entries is None else draft.entries
    if not entries:
        return []
    pending = {each.receipt.load.number: each.connection for each in draft.to_store}
    stored = [each for each in ledger.standing(draft.loads) if each.number not in pending]
    stored = [each for each in stored if not ledger.damage(home, each)]
    sources = [(connection, "figures") for connection in pending.values()]
    if stored:
        sources.append((database.connect(), f"({figures.stored(home, stored)})"))
    filed = [connection.execute(f"select distinct filed_as from {table}").fetchall() for connection, table in sources]
    strangers = unmatched(entries, [name for rows in filed for (name,) in rows])
    return [f"in the register, but in no return: {some([repr(name) for name in strangers])}"] if strangers else []


def _restore(home: Home, draft: Draft, file: File, options: Options) -> bool:
    """Mend each standing load of this file whose folder has lost something. It keeps its number and its rank."""
    standing = ledger.standing(draft.loads)
    damaged = [each for each in standing if ledger.damage(home, each) or not each.original_path(home).is_file()]
    sha256 = hashlib.sha256(file.content).hexdigest() if damaged else ""
    own = [each for each in damaged if each.sha256 == sha256]
    for old in own:
        as_before = replace(
            options,
            layout=options.layout or old.layout_path(home),
            basis="" if old.basis == basis.NO_FLOWS else old.basis,
            simulated=old.simulated,
            from_inbox=False,
            **old.answers | options.answers,
        )
        examined = examine(home, File(old.file, file.content), as_before, standing, draft.entries)
        new = replace(examined.receipt.load, number=old.number, key=old.key, loaded_at=old.loaded_at)
        if new.periods == old.periods:
            new = replace(old, checksums={})  # so that its results stay fresh
        examined.receipt = Receipt(new, [], is_new=False, is_restored=True)
        draft.loads[draft.loads.index(old)] = new
        draft.receipts.append(examined.receipt)
        draft.to_store.append(examined)
    return bool(own)


def _add(home: Home, draft: Draft, file: File, options: Options) -> None:
    standing = ledger.standing(draft.loads)
    pending = {each.receipt.load.number for each in draft.to_store}
    stored = [each for each in standing if each.number not in pending]
    for each in stored:
        if fault := ledger.damage(home, each):
            raise UserError(fault)
    examined = examine(home, file, options, standing, draft.entries)
    receipt, load = examined.receipt, examined.receipt.load
    guards.ask_about_currency(home, load, standing)
    guards.refuse_mixing_simulated(examined.connection, home, load, stored)
    if not (options.accept_periods or options.simulated):
        guards.ask_about_periods(examined.connection, load, standing)

    twins = [each for each in standing if each.sha256 == load.sha256]
    register = ledger.register(home, [*standing, load], draft.entries)
    is_repeat = bool(twins) and twins[-1] is standing[-1] and twins[-1].periods == load.periods
    if not is_repeat:
        changes_something = resubmission.compare(home, examined, stored, draft.to_store, register)
        is_repeat = bool(twins) and not changes_something
    if is_repeat:
        draft.receipts.append(Receipt(replace(twins[-1], file=file.name), [], is_new=False))
        return
    load.number = len(draft.loads) + 1
    load.key = files.digest(load.sha256, load.periods, load.number)
    draft.loads.append(load)
    draft.receipts.append(receipt)
    draft.to_store.append(examined)


def _commit(home: Home, draft: Draft) -> list[Receipt]:
    path = home / ledger.LEDGER
    if draft.is_ledger_lost and path.exists():
        files.write_bytes(home / "loads" / f"ledger-damaged-{time.time_ns()}.json", path.read_bytes())
    if not draft.is_ledger_lost and not path.exists():
        ledger.write(home, [])  # so that a first load which is cut short does not look like a lost ledger
    for examined in draft.to_store:
        _store(home, examined)
    if draft.register:
        files.write_bytes(home / "register.csv", draft.register)
    if draft.is_ledger_lost or draft.loads != ledger.read_unchecked(home):
        ledger.write(home, draft.loads)
    return draft.receipts


def _store(home: Home, examined: Examined) -> None:
    load = examined.receipt.load
    for original in examined.originals:
        files.write_bytes(load.original_path(home).with_name(original.name), original.content)
    for table in staging.TABLES:
        path = load.table_path(home, table)
        with files.replacing(path) as partial:
            examined.connection.table(table).write_parquet(str(partial))
        load.checksums[table] = ledger.checksum(path)
