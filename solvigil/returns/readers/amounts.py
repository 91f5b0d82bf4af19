"""Amounts as people write them: either decimal mark, thousands separators, brackets, and dashes for nil."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from solvigil.config.words import WORDS
from solvigil.returns.items import tidy

NIL = -0.0  # equal to zero in every sum, and still told apart by its sign
LARGEST = 1e30
_NILS = set(WORDS["cells"]["nil"])
_BLANKS = set(WORDS["cells"]["blank"])
_CURRENCY = re.compile(
    r"(?:[A-Z]{3}|[Kk][Ss]hs?\.?|[A-Z]{0,2}\$|[€£¥₹])\s*(?=[\d(−.-])|(?<=[\d)])\s*(?:[A-Z]{3}|[€£$])$"
)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as East Asian keyboards type
_SPACERS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{group}]\d\d)*|(?:[{group}]\d{{3}})*)[{group}]\d{{3}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_ERROR = re.compile(r"#[^\W\d][\w/ ]*[!?]?|#{3,}|Err:\d+")
UNSAVED_FORMULA = "#NO SAVED VALUE"


class EitherMark(ValueError):
    """An amount such as 1.234, in a table that does not show which decimal mark it uses."""


def is_error(text: str) -> bool:
    """True for what a spreadsheet shows in place of a value, such as #REF!."""
    return bool(_ERROR.fullmatch(text.strip())) and text.upper() == text.replace("Err", "ERR")


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANKS


def currency_sign(text: str) -> str:
    match = _CURRENCY.search(text)
    return match[0].strip() if match else ""


def _bare(text: str) -> str:
    """Digits, marks and a leading sign."""
    text = _CURRENCY.sub("", tidy(text).translate(_FULL_WIDTH).lstrip("'"))
    text = _SPACERS.sub("", text.replace("−", "-").replace("–", "-")).strip()
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip()
    return "-" + text[:-1].strip() if text.endswith("-") else text.replace("- ", "-")


def is_amount(cell: Any) -> bool:
    if isinstance(cell, str):
        return any(pattern.fullmatch(_bare(cell)) for pattern in _NUMBERS.values())
    return isinstance(cell, int | float | Decimal)


def decimal_mark(cells: Iterable[Any], delimiter: str) -> str:
    """The mark that the table's own amounts prove, or "" if none of them does."""
    for cell in cells:
        if isinstance(cell, str) and ("," in cell or "." in cell):
            fits = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(_bare(cell))]
            if len(fits) == 1:
                return fits[0]
    # No spreadsheet separates its fields with its own decimal mark.
    return "." if delimiter == "," else ""


def parse(cell: Any, mark: str) -> float:
    """NaN for a blank, `NIL` for a dash."""
    if isinstance(cell, str):
        if is_blank(cell):
            return math.nan
        if _CURRENCY.sub("", cell).strip().lower() in _NILS:
            return NIL
        text = _bare(cell)
        readings = {
            float(text.replace("," if each == "." else ".", "").replace(",", "."))
            for each in mark or ".,"
            if _NUMBERS[each].fullmatch(text)
        }
        if len(readings) > 1:
            raise EitherMark(
                f"'{cell}' could have a decimal mark or a thousands separator. Say which mark with --decimal."
            )
        if not readings and is_amount(cell):
            raise ValueError(
                f"'{cell}' does not use '{mark}' as its decimal mark, as other amounts do. Write all alike."
            )
        value = readings.pop() if readings else math.inf
    else:
        value = float(cell) if type(cell) in (int, float, Decimal) else math.inf
    if not abs(value) < LARGEST:
        raise ValueError(f"'{cell}' is not an amount. Write a number, a dash for nil, or nothing if it was not filed.")
    return value + 0.0
