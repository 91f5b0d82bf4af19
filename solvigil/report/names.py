"""How a row of results is known: in look-ups, in links, and to a reader."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import pandas as pd

from solvigil.home import files

Row = Mapping[str, Any]
Key = tuple[str, ...]

_MINOR_WORDS = {"of", "and", "for", "the", "in", "de", "da", "do", "dos", "das", "du", "la", "e", "y", "van", "en"}
_SHORT_WORDS = {"co", "ltd", "inc", "cia", "re", "old", "new", "one", "sun", "air", "sea", "oak", "pan", "sul", "st"}
_UNSPOKEN = re.compile(r"[^AEIOUY]*$|[B-DF-HJ-NP-RTVWXZ][BCDFGKMNPQSTVXZ]\w\w$")


def key_columns(table: pd.DataFrame) -> list[str]:
    """A composite has a row for each of its businesses, under one name."""
    return ["insurer", "sector"] if "sector" in table else ["insurer"]


def key(row: Row) -> Key:
    return (row["insurer"], row["sector"]) if "sector" in row else (row["insurer"],)


def anchor(row: Row) -> str:
    """The id of an insurer's page. It does not change with the rank, so a link serves in every quarter's pack."""
    return _anchor(row["insurer"], row.get("sector", "general"))


@cache
def _anchor(insurer: str, sector: str) -> str:
    name = f"insurer-{files.slug(insurer)}"
    return name if sector == "general" else f"{name}--{files.slug(sector)}"


def title(row: Row) -> str:
    sector = row.get("sector", "general")
    name = ordinary_case(row["insurer"])
    return name if sector == "general" else f"{name} ({sector.replace('_', ' ')})"


@cache
def ordinary_case(name: str) -> str:
    """A name filed in capitals, as a letter would have it. Initials, such as AAR and NCBA, stay as they are."""
    return re.sub(r"\w+(?:['’]\w+)?", _word, name) if name.isupper() else name


def _word(match: re.Match[str]) -> str:
    word = match[0]
    if word.lower() in _MINOR_WORDS and (len(word) > 1 or match.string[match.end() :].startswith(" ")):
        return word.lower() if match.start() else word.capitalize()
    if word.lower() in _SHORT_WORDS:
        return word.capitalize()
    if len(word) <= 3 or re.search(r"\d", word) or (word.isascii() and _UNSPOKEN.match(word)):
        return word
    return word.title() if word[1] in "'’" else word.capitalize()
