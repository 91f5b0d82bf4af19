"""The headings of a table's columns, or of a long table's rows, and the labels by which a layout names them."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from functools import cached_property

from solvigil.returns.items import label_key, name_key, tidy
from solvigil.returns.readers import units

SEPARATOR = " > "
_ADDRESS = re.compile(r"\$([A-Z]{1,3}|\d+)")


@dataclass(frozen=True)
class Heading:
    index: int
    address: str  # the column's letter, or in a transposed table the row's number
    parts: tuple[str, ...]  # one for each row of the header, from the top
    unit: str = ""  # what a row of units says

    @property
    def text(self) -> str:
        return SEPARATOR.join(filter(None, self.parts))

    @cached_property
    def bare_parts(self) -> tuple[str, ...]:
        """Without any unit."""
        return tuple(units.split_heading(part)[0] or part for part in self.parts)

    @cached_property
    def unit_text(self) -> str:
        stated = (units.split_heading(part)[1] for part in reversed(self.parts))
        return self.unit or next(filter(None, stated), "")

    @cached_property
    def keys(self) -> list[str]:
        return [key for part in self.parts if (key := label_key(part))]

    @cached_property
    def bare_keys(self) -> list[str]:
        return [key for part in self.bare_parts if (key := label_key(part))]


def address(label: str) -> str:
    """C for "$C", and "" for any other label."""
    match = _ADDRESS.fullmatch(label)
    return match[1] if match else ""


def find(label: str, headings: list[Heading], allow_misspelt: bool = False) -> list[Heading]:
    """The headings that fit a label best."""
    if address(label):
        return [heading for heading in headings if heading.address == address(label)]
    text, whole, path = tidy(label), label_key(label), [label_key(part) for part in label.split(SEPARATOR)]
    tests = [
        lambda heading: heading.text == text,
        lambda heading: "_".join(heading.keys) == whole,
        lambda heading: text in heading.parts,
        lambda heading: _runs_through(path, heading.keys) or _runs_through(path, heading.bare_keys),
        lambda heading: allow_misspelt and any(is_misspelt(key, whole) for key in heading.bare_keys),
    ]
    return next((found for test in tests if (found := list(filter(test, headings)))), [])


def fits(text: str, pattern: str) -> bool:
    """Whether a row's or a class's label is the one named, where * stands for any text."""
    if "*" in pattern:
        return fnmatchcase(name_key(text), name_key(pattern).replace("[", "[[]"))
    return name_key(text) == name_key(pattern) or label_key(text) == label_key(pattern) != ""


def _runs_through(path: list[str], keys: list[str]) -> bool:
    remaining = iter(keys)
    return all(key in remaining for key in path)


def is_misspelt(key: str, wanted: str) -> bool:
    """Alike word by word, which keeps "quoted" apart from "unquoted"."""
    words, others = key.split("_"), wanted.split("_")
    return len(words) == len(others) and all(
        a[:2] == b[:2] and SequenceMatcher(None, a, b).ratio() >= 0.8 for a, b in zip(words, others, strict=True)
    )
