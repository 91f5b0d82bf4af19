"""Numbers and periods as an analyst would write them."""

from typing import Any

from solvigil.config import quarters

_NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]


def count(number: float, noun: str) -> str:
    figure = _NUMBERS[int(number)] if number < len(_NUMBERS) else int(number)
    return f"{figure} {noun}" if number == 1 else f"{figure} {noun}s"


def percent(value: float, limit: float | None = None) -> str:
    """Whole percent, unless that would round a shortfall up to its limit."""
    if limit is not None and value < limit <= round(value):
        return f"{min(round(value, 1), limit - 0.1):,.1f}%"
    return f"{round(value):,}%"


def ordinal(position: int) -> str:
    if 10 < position % 100 < 14:
        return f"{position}th"
    return f"{position}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(position % 10, 'th') }"


def period(quarter: Any) -> str:
    """A quarter from a column that has gaps, and so holds floats."""
    return quarters.label(int(quarter))
