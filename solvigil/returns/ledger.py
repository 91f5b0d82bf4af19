"""The ledger of loads. Replacing this one file is what commits a load or withdraws it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.returns.register import Entry, Register, read_entries


@dataclass
class Load:
    number: int
    key: str  # of the file's bytes and how they were read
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

    @property
    def quarters(self) -> list[int]:
        return sorted(map(int, self.periods))


def read(home: Home) -> list[Load]:
    path = home / "ledger.json"
    return [Load(**entry) for entry in files.read_json(path)] if path.exists() else []


def write(home: Home, loads: list[Load]) -> None:
    files.write_json(home / "ledger.json", [asdict(load) for load in loads])


def standing(loads: list[Load], as_of: int | None = None) -> list[Load]:
    """The loads not withdrawn, and of those only the ones that reach back to `as_of`."""
    return [load for load in loads if not load.withdrawn_at and (as_of is None or load.quarters[0] <= as_of)]


def register(home: Home, loads: list[Load], own: list[Entry] | None = None) -> Register:
    if own is None:
        own = read_entries(home / "register.csv") if (home / "register.csv").exists() else []
    supplied = [Entry(**entry | {"aliases": tuple(entry["aliases"])}) for load in loads for entry in load.register]
    return Register(own, supplied)


def period_digests(loads: list[Load]) -> dict[int, list[tuple[str, str]]]:
    """What each quarter's figures depend on. A later file that repeats a quarter unchanged adds nothing."""
    digests: dict[int, list[tuple[str, str]]] = {}
    for load in loads:
        for quarter, digest in load.periods.items():
            versions = digests.setdefault(int(quarter), [])
            if not versions or versions[-1][0] != digest:
                versions.append((digest, load.file))
    return digests
