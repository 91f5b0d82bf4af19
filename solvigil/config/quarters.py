"""Quarters as whole numbers (4 * year + 0..3), and the many ways in which people write them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from solvigil import UserError

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_GAP = r"[\s_./-]*"
_YEAR = re.compile(r"(?:fy\s*)?(?P<year>\d{4})")
_QUARTERS = [
    re.compile(rf"(?P<year>\d{{4}}){_GAP}(?:q|qtr|quarter){_GAP}(?P<quarter>[1-4])"),
    re.compile(rf"(?:q|qtr|quarter){_GAP}(?P<quarter>[1-4]){_GAP}'?(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<quarter>[1-4])q{_GAP}(?P<year>\d{{4}}|\d\d)"),
]
_DATES = [
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?"),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)?"),
    re.compile(r"(?P<month>\d\d?)[-/.](?P<year>\d{4})"),
    re.compile(rf"(?:(?P<day>\d\d?)(?:st|nd|rd|th)?{_GAP})?(?P<month>[a-z]{{3,9}}),?{_GAP}(?P<year>\d{{4}}|\d\d)"),
    re.compile(r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})"),
]
_EITHER_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_TIME = re.compile(r"[ t]\d\d?:\d\d.*")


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
        return PeriodReader([text]).read(text)[0]
    except ValueError as error:
        raise UserError(str(error)) from None


def _text(cell: Any) -> str:
    return _TIME.sub("", re.sub(r"\.0$", "", str(cell).strip().lower()))


def _date(year: str, month: str = "12", day: str | None = None) -> date:
    full = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
    if not 1900 <= full <= 2100:
        raise ValueError(year)
    return date(full, int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1, int(day or 1))


class PeriodReader:
    """Reads one column of periods. Whether its days or months come first is settled by the whole column."""

    def __init__(self, cells: Iterable[Any]) -> None:
        matches = [match for cell in cells if (match := _EITHER_ORDER.fullmatch(_text(cell)))]
        self.day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
        self.month_first = any(int(match[3]) > 12 for match in matches)

    def read(self, cell: Any) -> tuple[int, str]:
        """The quarter, and whether it was written as a `year`, a `quarter` or a `date`."""
        try:
            readings, written = self._readings(_text(cell))
        except ValueError:
            raise ValueError(f"'{cell}' is not a period. Write it as 2023Q4, 2023 or 2023-12-31.") from None
        if len({of_date(day) for day in readings}) > 1:
            raise ValueError(f"'{cell}' could be day/month or month/day. Write it as 2023-12-31 or 2023Q4.")
        return of_date(readings[0]), written

    def day(self, cell: Any) -> date:
        """A date, or the last day of a quarter or a year."""
        try:
            readings, written = self._readings(_text(cell))
        except ValueError:
            raise ValueError(f"'{cell}' is not a date. Write it as 2023-12-31 or 2023Q4.") from None
        if len(set(readings)) > 1:
            raise ValueError(f"'{cell}' could be day/month or month/day. Write it as 2023-12-31.")
        return readings[0] if written == "date" else last_day(of_date(readings[0]))

    def _readings(self, text: str) -> tuple[list[date], str]:
        if match := _YEAR.fullmatch(text):
            return [_date(match["year"])], "year"
        for pattern in _QUARTERS:
            if match := pattern.fullmatch(text):
                return [_date(match["year"], str(3 * int(match["quarter"])))], "quarter"
        if re.fullmatch(r"[2-6]\d{4}", text):  # an Excel date that has lost its format
            return [date(1899, 12, 30) + timedelta(int(text))], "date"
        for pattern in _DATES:
            if match := pattern.fullmatch(text):
                return [_date(**match.groupdict())], "date"
        if not (match := _EITHER_ORDER.fullmatch(text)):
            raise ValueError(text)
        first, _, second, year = match.groups()
        orders = [(second, first), (first, second)]
        if self.day_first != self.month_first:
            orders = [orders[self.month_first]]
        possible = [order for order in orders if int(order[0]) <= 12] or orders
        return [_date(year, *order) for order in possible], "date"
