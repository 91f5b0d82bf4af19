"""The register of insurers: spellings, kinds, renames, mergers and exits."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

from solvigil import UserError
from solvigil.returns import sectors
from solvigil.returns.items import code_key, name_key, tidy
from solvigil.returns.readers.sheets import File
from solvigil.returns.records import Record, read_records, template_columns, to_csv

RUN_OFF, STATUTORY_MANAGEMENT = "run-off", "statutory management"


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
    sector: str = ""  # empty where it holds for every business of the insurer
    condition: str | None = None
    condition_from: int | None = None

    def overlaid(self, row: "Entry") -> "Entry":
        """With whatever another row states."""
        stated = {each.name: getattr(row, each.name) for each in fields(row) if getattr(row, each.name) != each.default}
        return replace(self, **stated)


def _condition(record: Record) -> str | None:
    spellings = {"runoff": RUN_OFF, "statutorymanagement": STATUTORY_MANAGEMENT}
    if condition := spellings.get(re.sub(r"[\W_]", "", record["condition"].lower())):
        return condition
    return record.choice("condition", ["", *spellings.values()]) or None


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
        sector=sectors.sector_key(record["sector"]),
        condition=_condition(record),
        condition_from=record.optional_quarter("condition_from"),
    )


def _read(source: Path | File) -> list[Record]:
    return read_records(source, ["insurer"], template_columns("register.csv"))


def unmatched(entries: Iterable[Entry], filed: Iterable[str]) -> list[str]:
    """The insurers of whose spellings no return has any, and the other insurers' aliases that no return has."""
    known = {code_key(sectors.split(spelling)[0]) for spelling in filed}
    strangers = []
    for entry in entries:
        absent = [spelling for spelling in entry.aliases if code_key(spelling) not in known]
        is_stranger = code_key(entry.insurer) not in known and len(absent) == len(entry.aliases)
        strangers += [entry.insurer] if is_stranger else absent
    return strangers


def read_entries(source: Path | File) -> list[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    for record in _read(source):
        entry = _entry(record)
        if entries.setdefault((name_key(entry.insurer), entry.sector), entry) != entry:
            raise record.fault(f"{entry.insurer} is listed twice, differently. Keep one row.")
    return list(entries.values())


def merged_csv(own: Path, given: Path) -> bytes:
    """The home's register with another's filled cells laid over it. The analyst's other columns are kept."""
    insurers: dict[str, dict[str, dict[str, str]]] = {}  # rows by name and sector
    header = template_columns("register.csv")
    for records in (_read(own) if own.exists() else [], _read(given)):
        counts = Counter(name_key(record["insurer"]) for record in records)
        for record in records:
            header += [column for column in record.cells if column and column not in header]
            name, entry = name_key(record["insurer"]), _entry(record)
            rows = insurers.setdefault(name, {})
            if list(rows) == [""] and counts[name] == 1:  # it gives the sector that the insurer's one row lacked
                rows[entry.sector] = rows.pop("")
            row = rows.setdefault(entry.sector, {})
            row.update({column: record[column] for column in record.cells if record[column]})
            if entry.aliases:
                row["aliases"] = "; ".join(entry.aliases)
    merged = (row for rows in insurers.values() for row in rows.values())
    return to_csv(header, ([row.get(column, "") for column in header] for row in merged))


class Register:
    """The user's entries, completed by those that came with layouts."""

    def __init__(self, own: Iterable[Entry], supplied: Iterable[Entry] = ()) -> None:
        self._rows: dict[str, dict[str, Entry]] = {}  # by insurer and sector
        self._names: dict[str, str] = {}
        for entry in own:
            self._add_own(entry)
        for rows in self._rows.values():
            # Beside a row for another business, one with no sector says that there is general business too.
            if "" in rows and len(rows) > 1:
                rows.setdefault(sectors.GENERAL, Entry(rows[""].insurer, sector=sectors.GENERAL))
        for entry in supplied:
            self._add_supplied(entry)
        for entry in [row for rows in self._rows.values() for row in rows.values() if row.continues_as]:
            successor = self._names.setdefault(name_key(entry.continues_as), entry.continues_as or "")
            self._rows.setdefault(successor, {entry.sector: Entry(successor, entry.kind, sector=entry.sector)})
            self._rows[entry.insurer][entry.sector] = replace(entry, continues_as=successor)
        self._codes = {code_key(key): name for key, name in self._names.items() if key.isdigit()}
        for entry in self.entries:
            self._refuse_circle(entry)

    def _add_own(self, entry: Entry) -> None:
        name = self._names.get(name_key(entry.insurer), entry.insurer)
        if name_key(name) == name_key(entry.insurer):
            entry = replace(entry, insurer=name)  # a composite's rows may differ in case
        self._rows.setdefault(entry.insurer, {})[entry.sector] = entry
        for spelling in (entry.insurer, *entry.aliases):
            if (other := self._names.setdefault(name_key(spelling), entry.insurer)) != entry.insurer:
                raise UserError(f"The register gives '{spelling}' to both {other} and {entry.insurer}. Keep one.")

    def _add_supplied(self, entry: Entry) -> None:
        keys = [name_key(spelling) for spelling in (entry.insurer, *entry.aliases)]
        name = next((self._names[key] for key in keys if key in self._names), entry.insurer)
        rows = self._rows.setdefault(name, {})
        held = rows.setdefault(entry.sector, replace(entry, insurer=name, kind=rows.get("", entry).kind or entry.kind))
        rows[entry.sector] = replace(
            held,
            kind=held.kind or entry.kind,
            year_end=held.year_end if held.states_year_end or entry.year_end == 12 else entry.year_end,
        )
        for key in keys:
            self._names.setdefault(key, name)

    def _refuse_circle(self, entry: Entry) -> None:
        chain = [entry.insurer]
        while successor := self._entry(chain[-1], entry.sector).continues_as:
            if successor in chain:
                raise UserError(
                    f"The register goes in a circle: {' continues as '.join([*chain, successor])}. Mend it."
                )
            chain.append(successor)

    def _entry(self, name: str, sector: str) -> Entry:
        rows = self._rows.get(name, {})
        return rows.get("", Entry(name)).overlaid(rows.get(sector, Entry(name)))

    def sectors(self, name: str) -> list[str]:
        return sorted(filter(None, self._rows.get(name, {})))

    @cached_property
    def entries(self) -> list[Entry]:
        """One for each sector stated of an insurer, or else one with none."""
        return [self._entry(name, sector) for name in sorted(self._rows) for sector in self.sectors(name) or [""]]

    def name(self, spelling: str) -> str | None:
        key = name_key(spelling)
        return self._names.get(key) or (self._codes.get(code_key(key)) if key.isdigit() else None)

    def sector(self, name: str) -> str:
        """That of figures whose file states none: the insurer's only one here, or else general."""
        stated = self.sectors(name)
        return stated[0] if len(stated) == 1 else sectors.GENERAL

    def entry(self, business: str) -> Entry | None:
        """All that the register says of a business, under the register's own spelling."""
        name, sector = sectors.split(business)
        return self._entry(name, sector) if name in self._rows else None

    def condition(self, business: str, quarter: int) -> str | None:
        """Run-off or statutory management, if it had begun by then."""
        entry = self.entry(business)
        return entry.condition if entry and (entry.condition_from or quarter) <= quarter else None

    def year_end(self, filed_as: str) -> int:
        """The month in which an insurer's year closes, or 0 if nobody has said."""
        spelling, sector = sectors.split(filed_as, default="")
        name = self.name(spelling) or ""
        entry = self._entry(name, sector or self.sector(name))
        return entry.year_end if entry.states_year_end or entry.year_end != 12 else 0
