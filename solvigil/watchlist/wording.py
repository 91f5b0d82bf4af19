"""Numbers and periods as an analyst would write them."""

from datetime import date
from typing import Any

import pandas as pd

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


def _priced(value: float, digits: str, currency: str) -> str:
    return f"{currency} {'-' if value < 0 else ''}{digits}".strip()


def exact_money(value: float, currency: str) -> str:
    return _priced(round(value), f"{abs(value):,.0f}", currency)


def money(value: float, currency: str) -> str:
    """As a committee would say it: KES 2.4bn, or KES 310m."""
    for size, unit in ((1e12, "tn"), (1e9, "bn"), (1e6, "m")):
        if (units := abs(value) / size) >= 0.9995:
            return _priced(value, f"{units:,.{1 if units < 99.95 else 0}f}{unit}", currency)
    return exact_money(value, currency)


def words(name: Any) -> str:
    return "" if pd.isna(name) else str(name).replace("_", " ")


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def ordinal(position: int) -> str:
    if 10 < position % 100 < 14:
        return f"{position}th"
    return f"{position}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(position % 10, 'th') }"


def period(quarter: Any) -> str:
    """A quarter from a column that has gaps, and so holds floats."""
    return quarters.label(int(quarter))
