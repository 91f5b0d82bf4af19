"""The register of insurers: spellings, kinds, renames, mergers and exits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from solvigil import UserError, shipped
from solvigil.returns.items import name_key
from solvigil.returns.readers.sheets import File
from solvigil.returns.records import Record, read_records, to_csv


@dataclass(frozen=True)
class Entry:
    insurer: str
    kind: str = ""
    aliases: tuple[str, ...] = ()
    continues_as: str | None = None
    joined: int | None = None
    exited: int | None = None
    year_end: int = 12
    ytd_includes_predecessor: bool | None = None


def _entry(record: Record) -> Entry:
    months = ["", *map(str, range(1, 13))]
    return Entry(
        record.required("insurer"),
        record.choice("kind", ["", "insurer", "reinsurer"]),
        tuple(filter(None, map(str.strip, re.split("[;|]", record["aliases"])))),
        record["continues_as"] or None,
        record.quarter("from") if record["continues_as"] else None,
        record.optional_quarter("exited"),
        int(record.choice("year_end", months) or 12),
        {"yes": True, "no": False}.get(record.choice("ytd_includes_predecessor", ["", "yes", "no"])),
    )


def read_entries(source: Path | File) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for record in read_records(source, ["insurer"]):
        entry = _entry(record)
        if entries.setdefault(name_key(entry.insurer), entry) != entry:
            raise record.fault(f"{entry.insurer} is listed twice, differently. Keep one row.")
    return list(entries.values())


def merged_csv(own: Path, given: Path) -> bytes:
    """The home's register with another's filled cells laid over it. The analyst's other columns are kept."""
    rows: dict[str, dict[str, str]] = {}
    header = (shipped("data") / "home" / "register.csv").read_text(encoding="utf-8").strip().split(",")
    for record in [*(read_records(own, ["insurer"]) if own.exists() else []), *read_records(given, ["insurer"])]:
        header += [column for column in record.cells if column and column not in header]
        row = rows.setdefault(name_key(record["insurer"]), {})
        row.update({column: record[column] for column in record.cells if record[column]})
    return to_csv(header, ([row.get(column, "") for column in header] for row in rows.values()))


class Register:
    """The user's entries, completed by those that came with layouts."""

    def __init__(self, own: Iterable[Entry], supplied: Iterable[Entry] = ()) -> None:
        self._entries: dict[str, Entry] = {}
        self._names: dict[str, str] = {}
        for entry in own:
            self._entries[entry.insurer] = entry
            for spelling in (entry.insurer, *entry.aliases):
                if (other := self._names.setdefault(name_key(spelling), entry.insurer)) != entry.insurer:
                    raise UserError(f"The register gives '{spelling}' to both {other} and {entry.insurer}. Keep one.")
        for entry in supplied:
            keys = [name_key(spelling) for spelling in (entry.insurer, *entry.aliases)]
            name = next((self._names[key] for key in keys if key in self._names), entry.insurer)
            held = self._entries.setdefault(name, entry)
            self._entries[name] = replace(held, kind=held.kind or entry.kind)
            for key in keys:
                self._names.setdefault(key, name)
        for entry in list(self._entries.values()):
            if entry.continues_as:
                successor = self._names.setdefault(name_key(entry.continues_as), entry.continues_as)
                self._entries.setdefault(successor, Entry(successor, entry.kind))
                self._entries[entry.insurer] = replace(entry, continues_as=successor)
        for entry in self.entries:
            self._refuse_circle(entry)

    def _refuse_circle(self, entry: Entry) -> None:
        chain = [entry.insurer]
        while successor := self._entries[chain[-1]].continues_as:
            if successor in chain:
                raise UserError(
                    f"The register goes in a circle: {' continues as '.join([*chain, successor])}. Mend it."
                )
            chain.append(successor)

    @property
    def entries(self) -> list[Entry]:
        return sorted(self._entries.values(), key=lambda entry: entry.insurer)

    def name(self, spelling: str) -> str | None:
        return self._names.get(name_key(spelling))
