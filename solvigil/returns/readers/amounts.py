"""Amounts as people write them: either decimal mark, thousands separators, brackets, and dashes for nil."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from solvigil import UserError

NIL = -0.0  # equal to zero in every sum, and still told apart by its sign
_NILS = {"-", "–", "—", "−", "--", "nil"}
_BLANKS = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "..", "..."}
_CURRENCY = re.compile(
    r"(?:[A-Z]{3}|[Kk][Ss]hs?\.?|[A-Z]{0,2}\$|[€£¥₹])\s*(?=[\d(−.-])|(?<=[\d)])\s*(?:[A-Z]{3}|[€£$])$"
)
_SPACERS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_PLAIN = re.compile(r"-?\d{1,18}(?:\.\d+)?", re.ASCII)
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{group}]\d\d)*|(?:[{group}]\d{{3}})*)[{group}]\d{{3}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_UNIT = re.compile(r"\bin\s+(?:\S+\s+)?(thousand|million|billion)s?\b|['’](000)s?\b", re.IGNORECASE)


def stated_unit(notes: Iterable[str]) -> float | None:
    """The unit that a title or footer states, as in "Amounts in thousand shillings"."""
    for note in notes:
        if match := _UNIT.search(note):
            return {"million": 1e6, "billion": 1e9}.get((match[1] or "").lower(), 1e3)
    return None


def _bare(text: str) -> str:
    """Digits, marks and a leading sign."""
    text = _SPACERS.sub("", _CURRENCY.sub("", text.strip().lstrip("'")).replace("−", "-").replace("–", "-")).strip()
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip()
    return "-" + text[:-1].strip() if text.endswith("-") else text.replace("- ", "-")


def is_amount(cell: Any) -> bool:
    if isinstance(cell, str):
        return any(pattern.fullmatch(_bare(cell)) for pattern in _NUMBERS.values())
    return isinstance(cell, int | float | Decimal)


def decimal_mark(columns: Sequence[Sequence[Any]], delimiter: str) -> str:
    """The mark that the table's own amounts prove, or "" if none of them does."""
    for column in columns:
        for cell in column:
            if isinstance(cell, str) and ("," in cell or "." in cell):
                fits = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(_bare(cell))]
                if len(fits) == 1:
                    return fits[0]
    # No spreadsheet separates its fields with its own decimal mark.
    return "." if delimiter == "," else ""


def parse(cell: Any, mark: str) -> float:
    """NaN for a blank, `NIL` for a dash."""
    if isinstance(cell, str):
        if cell.strip().lower() in _BLANKS:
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
            raise ValueError(
                f"'{cell}' could have a decimal mark or a thousands separator. Say which mark with --decimal."
            )
        if not readings and is_amount(cell):
            raise ValueError(
                f"'{cell}' does not use '{mark}' as its decimal mark, as other amounts do. Write all alike."
            )
        value = readings.pop() if readings else math.inf
    else:
        value = float(cell) if type(cell) in (int, float, Decimal) else math.inf
    if not abs(value) < 1e30:
        raise ValueError(f"'{cell}' is not an amount. Write a number, a dash for nil, or nothing if it was not filed.")
    return value + 0.0


def parse_column(cells: Sequence[Any], mark: str, place: Callable[[int], str]) -> list[float]:
    values: list[float] = []
    plain = _PLAIN.fullmatch if mark == "." else None
    try:
        for cell in cells:
            values.append(float(cell) + 0.0 if plain and type(cell) is str and plain(cell) else parse(cell, mark))
    except ValueError as error:
        raise UserError(f"{place(len(values))}: {error}") from None
    return values
