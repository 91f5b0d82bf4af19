"""Quarters as whole numbers: 4 * year + 0..3."""

from datetime import date, timedelta
from typing import Any

from solvigil import UserError
from solvigil.config.periods import PeriodReader


def label(quarter: int) -> str:
    return f"{quarter // 4}Q{quarter % 4 + 1}"


def of_date(day: date) -> int:
    return 4 * day.year + (day.month - 1) // 3


def first_day(quarter: int) -> date:
    return date(quarter // 4, 3 * (quarter % 4) + 1, 1)


def last_day(quarter: int) -> date:
    return first_day(quarter + 1) - timedelta(days=1)


def parse(text: Any) -> int:
    try:
        return PeriodReader([text]).quarter(text)
    except ValueError as error:
        raise UserError(str(error)) from None
