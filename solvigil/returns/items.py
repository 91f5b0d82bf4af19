"""The items of a return, and the keys by which names and labels are compared."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from solvigil.config.definitions import ITEMS
from solvigil.config.words import WORDS

IS_FLOW = {item: row["is_flow"] == "true" for item, row in ITEMS.items()}

TOTAL = "total"
TRIANGLE_MEASURES = ("paid", "incurred", "ibnr", "earned_premium")
TRIANGLE_ITEM = rf"({'|'.join(TRIANGLE_MEASURES)})_\d{{4}}"


def triangle_item(measure: str, accident_year: int) -> str:
    """A triangle's cell is stored as a figure, so that it has versions, a source and decisions like any other."""
    return f"{measure}_{accident_year}"


def tidy(cell: Any) -> str:
    """A cell as text, without the stray spaces and guards that spreadsheets add."""
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    if text.isascii() and text.isalnum():
        return text
    text = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())
    return re.sub(r'^="(.*)"$|^\'([=+@-].*)$', lambda match: match[1] or match[2] or "", text)


def name_key(name: Any) -> str:
    """Names that differ only in case, accents, spacing or the style of apostrophe are one name."""
    letters = unicodedata.normalize("NFKD", tidy(name).casefold().replace("’", "'"))
    return re.sub("[\u0300-\u036f]", "", letters)


def label_key(label: Any) -> str:
    """A column's or a line's label in snake case."""
    return re.sub(r"[\W_]+", "_", name_key(label).replace("'", "")).strip("_")


def label_keys(labels: Iterable[Any]) -> set[str]:
    return set(map(label_key, labels))


def code_key(name: Any) -> str:
    """A name's key, without the leading zeros that a spreadsheet drops from a code."""
    key = name_key(name)
    return key.lstrip("0") if key.isdigit() else key


_WHOLE_COMPANY = label_keys(WORDS["labels"]["whole_company"])


def line_key(label: Any) -> str:
    key = label_key(label)
    return TOTAL if key in _WHOLE_COMPANY else key
