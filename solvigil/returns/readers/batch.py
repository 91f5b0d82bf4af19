"""The figures read from one file, before they are committed to a home."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from solvigil.returns.readers.grid import Coded
from solvigil.returns.wording import some


@dataclass(frozen=True)
class PrintedTotal:
    """A figure that the file states a second time, beside the sum of the parts that it should equal."""

    filed_as: str | None
    quarter: int
    line: str
    item: str
    printed: float
    parts: float
    source: str


@dataclass(frozen=True)
class ErrorCell:
    """A cell that should hold a figure, and holds a spreadsheet's error."""

    filed_as: str
    quarter: int
    line: str
    item: str
    error: str
    source: str


@dataclass(eq=False)
class Records:
    """Whose figures, and for when. Many runs share them."""

    names: Coded
    months: np.ndarray  # in which the period ends, as 12 * year + 0..11
    written: Coded  # as a year, a quarter, a date and so on
    rank: int  # where two kinds of table give one figure, the lower rank is loaded and the other checks it

    @cached_property
    def columns(self) -> dict[str, pa.Array]:
        return {
            "filed_as": self.names.to_arrow(),
            "month": pa.array(self.months),
            "written": self.written.to_arrow(),
            "rank": pa.array(np.full(len(self.months), self.rank, np.int16)),
        }


@dataclass(frozen=True)
class Run:
    """One item for some records. A blank is NaN, and a dash is a negative zero."""

    records: Records
    lines: Coded
    item: str
    values: np.ndarray
    source_start: str
    source_ends: pa.Array

    def to_arrow(self) -> pa.Table:
        def repeated(text: str) -> pa.Array:
            return pa.DictionaryArray.from_arrays(zeros, [text])

        zeros = np.zeros(len(self.values), np.int32)  # untouched pages, which take no memory
        own = {
            "line": repeated(self.lines.labels[0]) if len(self.lines.labels) == 1 else self.lines.to_arrow(),
            "item": repeated(self.item),
            "amount": pa.array(self.values),
            "source_start": repeated(self.source_start),
            "source_end": self.source_ends,
        }
        return pa.table(self.records.columns | own)


@dataclass
class Batch:
    runs: list[Run] = field(default_factory=list)
    totals: list[PrintedTotal] = field(default_factory=list)
    errors: list[ErrorCell] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    currencies: set[str] = field(default_factory=set)  # that the file names
    listed: dict[str, list[str]] = field(default_factory=dict)  # each note for the receipt, with what it lists

    def add(self, records: Records, lines: Coded, item: str, values: np.ndarray, start: str, ends: pa.Array) -> None:
        if not np.isnan(values).all():
            if len(lines.labels) == 1:
                lines = Coded(np.broadcast_to(np.int32(0), len(values)), lines.labels)
            if self.runs and ends.equals(self.runs[-1].source_ends):
                ends = self.runs[-1].source_ends  # the columns of a wide table share their row numbers
            self.runs.append(Run(records, lines, item, values, start, ends))

    def note(self, text: str) -> None:
        self.listed.setdefault(text, [])

    def list_under(self, note: str, entries: Iterable[str], most: int | None = None) -> None:
        if entries := list(entries):
            self.listed[note] = list(dict.fromkeys([*self.listed.get(note, []), *entries]))[:most]

    @property
    def notes(self) -> list[str]:
        return [f"{note}: {some(entries)}" if entries else note for note, entries in self.listed.items()]

    @property
    def records(self) -> list[Records]:
        return list(dict.fromkeys(run.records for run in self.runs))

    @property
    def written(self) -> set[str]:
        return {label for records in self.records for label in records.written.labels if label}

    def to_arrow(self) -> pa.Table:
        return pa.concat_tables([run.to_arrow() for run in self.runs])

    def has_repeats(self, insurer: Callable[[str], str]) -> bool:
        """Whether two figures share an insurer, a quarter, a line and an item. It spares a far slower search."""
        numbers: dict[str, int] = {}

        def numbered(labels: Iterable[str]) -> np.ndarray:
            return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)

        returns = {
            each: numbered(map(insurer, each.names.labels))[each.names.codes] << 40
            | np.int64(1 << 24) * (each.months // 3)
            for each in self.records
        }
        for item in {run.item for run in self.runs}:
            keys = [
                (returns[run.records] | numbered(run.lines.labels)[run.lines.codes])[~np.isnan(run.values)]
                for run in self.runs
                if run.item == item
            ]
            if not np.diff(np.sort(np.concatenate(keys))).all():
                return True
        return False
