"""A sheet of cells, from whichever type of file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

HEADER_ROWS = 50

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, each as a row and a column


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def column_index(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


@dataclass
class Cells:
    rows: Any  # every row from the first, with "" for an empty cell. It can be iterated more than once
    merges: list[Merge] = field(default_factory=list)
    table: Any = None  # the same cells in Arrow, where the file holds them by column
    text: bytes = b""  # or as delimited text

    def put(self, row: int, column: int, text: str) -> None:
        self.rows += [[] for _ in range(len(self.rows), row + 1)]
        self.rows[row] += [""] * (column + 1 - len(self.rows[row]))
        self.rows[row][column] = text


@dataclass(frozen=True)
class Stream:
    """Rows that are read afresh each time, as there may be too many to keep."""

    start: Callable[[], Iterable[list[Any]]]

    def __iter__(self) -> Any:
        return iter(self.start())


@dataclass(eq=False)
class Sheet:
    file: str
    name: str
    read: Callable[[], Cells]
    hidden: bool = False
    delimiter: str = ""  # this and the rest are for text files
    encoding: str = ""
    ends_abruptly: bool = False

    @cached_property
    def cells(self) -> Cells:
        return self.read()

    @property
    def prefix(self) -> str:
        return f"{self.file}!{self.name}!" if self.name else f"{self.file}!"

    def place(self, row: int, column: int) -> str:
        return f"{self.prefix}{column_letter(column)}{row + 1}"

    def texts(self, rows: int | None = HEADER_ROWS) -> list[str]:
        """The cells of text in the first rows."""
        return [cell for row in islice(self.cells.rows, rows) for cell in row if isinstance(cell, str) and cell]
