"""The register of insurers: spellings, kinds, renames, mergers and exits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from solvigil import UserError
from solvigil.returns.items import code_key, name_key, tidy
from solvigil.returns.readers.sheets import File
from solvigil.returns.records import Record, read_records, template_columns, to_csv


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
    states_year_end: bool = field(default=False, repr=False)  # which tells a stated December from the default


def _entry(record: Record) -> Entry:
    months = ["", *map(str, range(1, 13))]
    return Entry(
        record.required("insurer"),
        record.choice("kind", ["", "insurer", "reinsurer"]),
        tuple(filter(None, (map(tidy, re.split(r"[;|\r\n]", record.raw("aliases")))))),
        record["continues_as"] or None,
        record.quarter("from") if record["continues_as"] else None,
        record.optional_quarter("exited"),
        int(record.choice("year_end", months) or 12),
        {"yes": True, "no": False}.get(record.choice("ytd_includes_predecessor", ["", "yes", "no"])),
        bool(record["year_end"]),
    )


def _read(source: Path | File) -> list[Record]:
    return read_records(source, ["insurer"], template_columns("register.csv"))


def unmatched(entries: Iterable[Entry], filed: Iterable[str]) -> list[str]:
    """The insurers of whose spellings no return has any, and the other insurers' aliases that no return has."""
    known = set(map(code_key, filed))
    strangers = []
    for entry in entries:
        absent = [spelling for spelling in entry.aliases if code_key(spelling) not in known]
        is_stranger = code_key(entry.insurer) not in known and len(absent) == len(entry.aliases)
        strangers += [entry.insurer] if is_stranger else absent
    return strangers


def read_entries(source: Path | File) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for record in _read(source):
        entry = _entry(record)
        if entries.setdefault(name_key(entry.insurer), entry) != entry:
            raise record.fault(f"{entry.insurer} is listed twice, differently. Keep one row.")
    return list(entries.values())


def merged_csv(own: Path, given: Path) -> bytes:
    """The home's register with another's filled cells laid over it. The analyst's other columns are kept."""
    rows: dict[str, dict[str, str]] = {}
    header = template_columns("register.csv")
    for record in [*(_read(own) if own.exists() else []), *_read(given)]:
        header += [column for column in record.cells if column and column not in header]
        row = rows.setdefault(name_key(record["insurer"]), {})
        row.update({column: record[column] for column in record.cells if record[column]})
        if aliases := _entry(record).aliases:
            row["aliases"] = "; ".join(aliases)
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
            self._entries[name] = replace(
                held,
                kind=held.kind or entry.kind,
                year_end=held.year_end if held.states_year_end or entry.year_end == 12 else entry.year_end,
            )
            for key in keys:
                self._names.setdefault(key, name)
        for entry in list(self._entries.values()):
            if entry.continues_as:
                successor = self._names.setdefault(name_key(entry.continues_as), entry.continues_as)
                self._entries.setdefault(successor, Entry(successor, entry.kind))
                self._entries[entry.insurer] = replace(entry, continues_as=successor)
        for entry in self.entries:
            self._refuse_circle(entry)
        self._codes = {code_key(key): name for key, name in self._names.items() if key.isdigit()}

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
        key = name_key(spelling)
        return self._names.get(key) or (self._codes.get(code_key(key)) if key.isdigit() else None)

    def year_end(self, spelling: str) -> int:
        """The month in which an insurer's year closes, or 0 if nobody has said."""
        entry = self._entries.get(self.name(spelling) or "")
        return entry.year_end if entry and (entry.states_year_end or entry.year_end != 12) else 0
