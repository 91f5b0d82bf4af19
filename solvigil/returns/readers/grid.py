"""A sheet held by column in Arrow, so that only its headings and distinct labels pass through Python."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solvigil.returns.items import label_key, tidy
from solvigil.returns.readers.sheet import Merge, Sheet, column_letter


@dataclass(frozen=True)
class Coded:
    """A column of labels, as each row's position in a list of the distinct ones."""

    codes: np.ndarray
    labels: list[Any]

    @classmethod
    def constant(cls, label: Any, length: int) -> "Coded":
        return cls(np.zeros(length, np.int32), [label])

    @classmethod
    def of(cls, labels: Iterable[Any]) -> "Coded":
        positions: dict[Any, int] = {}
        codes = [positions.setdefault(label, len(positions)) for label in labels]
        return cls(np.array(codes, np.int32), list(positions))

    def map(self, change: Callable[[Any], Any]) -> "Coded":
        changed = Coded.of(map(change, self.labels))
        return Coded(changed.codes[self.codes], changed.labels)

    def where(self, test: Callable[[Any], Any]) -> np.ndarray:
        passes = np.array([bool(test(label)) for label in self.labels], bool)
        return passes[self.codes] if passes.any() else np.zeros(len(self.codes), bool)

    def take(self, positions: np.ndarray) -> "Coded":
        """Labels that no row has any longer are dropped."""
        codes = self.codes[positions]
        is_used = np.bincount(codes, minlength=len(self.labels)) > 0
        labels = [label for label, used in zip(self.labels, is_used, strict=True) if used]
        return Coded((np.cumsum(is_used, dtype=np.int32) - 1)[codes], labels)

    def paired(self, other: "Coded") -> "Coded":
        pairs, codes = np.unique(self.codes * np.int64(len(other.labels)) + other.codes, return_inverse=True)
        positions = zip(*np.divmod(pairs, max(len(other.labels), 1)), strict=True)
        return Coded(codes.astype(np.int32), [(self.labels[one], other.labels[two]) for one, two in positions])

    def at(self, position: int | np.integer) -> Any:
        return self.labels[self.codes[position]]

    def to_arrow(self) -> pa.Array:
        return pa.DictionaryArray.from_arrays(self.codes, pa.array(self.labels, pa.string()))


@dataclass(eq=False)
class Grid:
    sheet: Sheet
    columns: list[pa.Array]  # of text
    is_number: np.ndarray  # by row and column: held as a number in the file, so it has no decimal mark to doubt
    lengths: np.ndarray  # of the rows as they stand in the file
    merges: list[Merge]
    transposed: bool = False

    @property
    def height(self) -> int:
        return len(self.lengths)

    def rows(self, numbers: Iterable[int]) -> list[list[str]]:
        indices = pa.array(list(numbers), pa.int64())
        columns = [column.take(indices).to_pylist() for column in self.columns]
        return [[cell and tidy(cell) for cell in row] for row in zip(*columns, strict=True)]

    def row(self, number: int) -> list[str]:
        return [tidy(column[number].as_py()) for column in self.columns]

    def is_filled(self, rows: np.ndarray, columns: Iterable[int]) -> np.ndarray:
        """Whether each row has anything in those columns."""
        is_filled = np.zeros(len(rows), bool)
        for column in columns:
            cells = pc.utf8_trim_whitespace(self.columns[column].take(rows))
            is_filled |= pc.not_equal(cells, "").to_numpy(zero_copy_only=False)
        return is_filled

    def coded(self, column: int, rows: range) -> Coded:
        """A column's labels. One merged over several rows belongs to each of them."""
        numbers = np.arange(rows.start, rows.stop)
        for (top, left), (bottom, _) in self.merges:
            if left == column and top in rows:
                numbers[top - rows.start : bottom + 1 - rows.start] = top
        encoded = self.columns[column].take(numbers).dictionary_encode()
        return Coded(encoded.indices.to_numpy(), encoded.dictionary.to_pylist()).map(tidy)

    @cached_property
    def _words(self) -> list[tuple[pa.Array, dict[str, list[str]]]]:
        """Each column's cells that could be headings, by their keys."""
        found = []
        for column in self.columns:
            is_text = pc.or_(pc.greater_equal(column, ":"), pc.less(column, "-"))  # it starts with no digit or minus
            texts = column.filter(is_text).unique()
            spellings: dict[str, list[str]] = {}
            for text in texts.filter(pc.invert(pc.match_substring_regex(texts, r"\d.*\d.*\d"))).to_pylist():
                spellings.setdefault(label_key(text), []).append(text)
            found.append((column, spellings))
        return found

    def rows_with(self, keys: set[str]) -> list[int]:
        """The rows in which a cell has one of these keys."""
        found: set[int] = set()
        for column, spellings in self._words:
            if texts := [text for key in keys for text in spellings.get(key, [])]:
                found.update(pc.indices_nonzero(pc.is_in(column, pa.array(texts))).to_pylist())
        return sorted(found)

    def turned(self) -> "Grid":
        """The grid with its columns as rows. Places still name the cells as they stand in the file."""
        width = len(self.columns)
        cells = pa.concat_arrays(self.columns) if width else None
        return replace(
            self,
            columns=[cells.take(np.arange(width) * self.height + row) for row in range(self.height)] if cells else [],
            is_number=self.is_number.T,
            lengths=np.full(width, self.height),
            merges=[((left, top), (right, bottom)) for (top, left), (bottom, right) in self.merges],
            transposed=True,
        )

    def place(self, row: int, column: int) -> str:
        return self.sheet.place(column, row) if self.transposed else self.sheet.place(row, column)

    def column_name(self, column: int) -> str:
        return str(column + 1) if self.transposed else column_letter(column)

    @cached_property
    def row_names(self) -> pa.Array:
        if self.transposed:
            return pa.array(map(column_letter, range(self.height)), pa.string())
        return pa.array(np.arange(1, self.height + 1)).cast(pa.string())
