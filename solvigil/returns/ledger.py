"""The ledger of loads. Replacing this one file is what commits a load or withdraws it."""

import shlex
import zlib
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from solvigil import UserError
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.returns.register import Entry, Register, read_entries

LEDGER = "ledger.json"
SPARE = "loads/ledger-copy.json"
_PARQUET_MARK = b"PAR1"


class LostLedger(UserError):
    """The ledger is missing or damaged, in a home that has loads."""


@dataclass
class Load:
    number: int
    key: str  # the name of its folder in loads/
    file: str
    sha256: str
    loaded_at: str
    layout: str
    basis: str
    figures: int
    periods: dict[str, str]  # each quarter's figures as a digest
    lines: dict[str, int]  # each line's first quarter
    regime: str = ""
    currency: str = ""
    simulated: bool = False
    from_inbox: bool = False
    register: list[dict[str, Any]] = field(default_factory=list)
    withdrawn_at: str = ""
    # Loads of home format 1 have none of these.
    cells: dict[str, str] = field(default_factory=dict)  # each quarter's source cells as a digest
    checksums: dict[str, int] = field(default_factory=dict)  # of each stored table
    answers: dict[str, Any] = field(default_factory=dict)  # to the questions that it raised, to read it again alike
    has_whole_years: bool = False  # among quarters. Its figures then have the column `is_year`

    @property
    def quarters(self) -> list[int]:
        return sorted(map(int, self.periods))

    @property
    def tables(self) -> list[str]:
        return list(self.checksums) or ["figures", "totals"]

    def table_path(self, home: Home, table: str) -> Path:
        return home / "loads" / self.key / f"{table}.parquet"

    def layout_path(self, home: Home) -> str:
        """As `--layout` takes it."""
        return str(home / self.layout) if self.layout.startswith("./") else self.layout

    def original_path(self, home: Home) -> Path:
        return home / "loads" / self.key / "original" / self.file


def read(home: Home) -> list[Load]:
    """Every load, provided that the tables of those that stand are whole."""
    loads = read_unchecked(home)
    for load in standing(loads):
        if fault := damage(home, load):
            raise UserError(fault)
    return loads


def read_unchecked(home: Home, name: str = LEDGER) -> list[Load]:
    path = home / name
    if not path.exists() and not (home.exists and any((home / "loads").glob("*"))):
        return []
    try:
        return [Load(**entry) for entry in files.read_json(path)]
    except (FileNotFoundError, ValueError, TypeError):
        fault = "damaged" if path.exists() else "missing"
        raise LostLedger(f"{path} is {fault}. Put it back from a backup, or load your returns again.") from None


def write(home: Home, loads: list[Load]) -> None:
    entries = [asdict(load) for load in loads]
    files.write_json(home / LEDGER, entries)
    files.write_json(home / SPARE, entries)


def checksum(path: Path) -> int:
    status = path.stat()
    return _checksum(path, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=1024)
def _checksum(path: Path, size: int, changed_at: int) -> int:
    """The size and the time are arguments so that a changed file is read again."""
    return zlib.crc32(path.read_bytes())


def damage(home: Home, load: Load) -> str:
    """What is wrong with a load's stored tables and how to mend it, or "" if they are whole."""
    for table in load.tables:
        path = load.table_path(home, table)
        if not path.is_file():
            fault = "missing"
        elif _is_whole(path, load.checksums.get(table)):
            continue
        else:
            fault = "damaged"
        original = load.original_path(home)
        file = shlex.quote(str(original) if original.is_file() else load.file)
        return f"{path} is {fault}. Restore it with `solvigil load {file}`, or `solvigil withdraw {load.number}`."
    return ""


def _is_whole(path: Path, expected: int | None) -> bool:
    if expected is not None:
        return checksum(path) == expected
    content = path.read_bytes()
    return content.startswith(_PARQUET_MARK) and content.endswith(_PARQUET_MARK)


def standing(loads: list[Load], as_of: int | None = None) -> list[Load]:
    """The loads not withdrawn, and of those only the ones that reach back to `as_of`."""
    return [load for load in loads if not load.withdrawn_at and (as_of is None or load.quarters[0] <= as_of)]


def own_entries(home: Home) -> list[Entry]:
    return read_entries(home / "register.csv") if (home / "register.csv").exists() else []


def register(home: Home, loads: list[Load], own: list[Entry] | None = None) -> Register:
    if own is None:
        own = own_entries(home)
    supplied = [Entry(**entry | {"aliases": tuple(entry["aliases"])}) for load in loads for entry in load.register]
    return Register(own, supplied)


def period_digests(loads: list[Load]) -> dict[int, list[tuple[str, str]]]:
    """What each quarter's figures and their cells depend on.

    A later file that repeats a quarter unchanged adds nothing, since a figure cites the first file that gave it.
    """
    digests: dict[int, list[tuple[str, str]]] = {}
    for load in loads:
        for quarter, digest in load.periods.items():
            versions = digests.setdefault(int(quarter), [])
            if not versions or versions[-1][0] != digest:
                versions.append((digest, load.cells.get(quarter, load.file)))
    return digests
