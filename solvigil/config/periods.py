"""The many ways in which people write a period."""

import calendar
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from solvigil.config.words import WORDS

_MONTHS = WORDS["periods"]["months"]
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_MONTHS_IN = {"quarter": 3, "half": 6}


def _any_of(key: str) -> str:
    return f"(?:{'|'.join(WORDS['periods'][key])})"


_GAP = r"[\s_.,/-]*"
_ORDINAL, _FISCAL = f"{_any_of('ordinals')}?", f"(?P<fiscal>{_any_of('fiscal')}{_GAP}'?)"
_JOINER = f"(?:{_any_of('joiners')} )?"
_SUFFIX = rf"(?:\s*{_any_of('year_suffixes')}\.?)?"
_YEAR = rf"{_FISCAL}?(?:(?P<start>\d{{4}}|\d\d)\s*[-/–]\s*)?'?(?P<year>\d{{4}}|\d\d){_SUFFIX}"
_NUMBER = r"(?P<number>[1-4]|iv|i{1,3})"
_PARTS = [
    (written, re.compile(pattern))
    for written in _MONTHS_IN
    for part in (f"{_any_of(written)}{_GAP}0?{_NUMBER}", f"{_NUMBER}{_ORDINAL}{_GAP}{_any_of(written)}")
    for pattern in (f"{part}{_GAP}{_JOINER}{_YEAR}", f"{_YEAR}{_GAP}{part}")
]
_SHORT = re.compile(r"(?P<year>(?:19|20)\d\d)(?P<mark>[-/.]?)(?P<number>\d\d?)")
_DATES = [
    re.compile(r"(?P<year>\d{4})[-/.m](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?"),
    re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)?"),
    re.compile(r"(?P<month>\d\d?)[-/.](?P<year>\d{4})"),
    re.compile(rf"(?:(?P<day>\d\d?){_ORDINAL}{_GAP})?(?P<month>[a-z]{{3,9}}){_GAP}(?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<month>[a-z]{{3,9}})\.? (?P<day>\d\d?){_ORDINAL},? (?P<year>\d{{4}})"),
    re.compile(rf"(?P<year>\d{{4}}){_GAP}(?P<month>[a-z]{{3,9}})"),
]
_EITHER_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_TIME = re.compile(r"[ t]\d\d?:\d\d.*")
_FIELDS = {
    "{year}": r"(?P<year>\d{4}|\d\d)",
    "{fiscal_year}": r"(?P<fiscal>)(?P<year>\d{4}|\d\d)",
    "{quarter}": r"0?(?P<quarter>[1-4])",
    "{month}": r"(?P<month>\d\d?|[a-z]{3,9})",
    "{day}": r"(?P<day>\d\d?)",
    "*": ".*?",
}


class TwoReadings(ValueError):
    """A label that one of `patterns` would settle."""

    def __init__(self, message: str, patterns: list[str], quarter: int | None = None) -> None:
        super().__init__(message)
        self.patterns = patterns
        self.quarter = quarter  # if both readings fall in one


@dataclass(frozen=True)
class Period:
    year: int  # of a fiscal year, the one in which it ends
    month: int  # its last, counted from the start of that year
    written: str  # as a `year`, a `half`, a `quarter`, a `date`, or the `opening` day of a quarter
    is_fiscal: bool = False
    needs_year_end: bool = False  # the label rules out December, or is no use without the month
    day: int | None = None

    def last_month(self, year_end: int = 12) -> int:
        """As 12 * year + 0..11, of which a third is the quarter."""
        return 12 * self.year + self.month - 1 - (12 - year_end if self.is_fiscal else 0)


def compile_pattern(pattern: str) -> re.Pattern[str]:
    pieces = re.split(r"(\{\w+\}|\*)", pattern.lower().strip())
    fields = pieces[1::2]
    named = [field for field in fields if field != "*"]
    years = [field for field in named if field.endswith("year}")]
    if not set(fields) <= set(_FIELDS) or len(years) != 1 or len(set(named)) < len(named):
        raise ValueError(f"'{pattern}' must have one year, and may use each of {', '.join(_FIELDS)} once.")
    return re.compile("".join(_FIELDS.get(piece) or re.escape(piece) for piece in pieces))


def _text(cell: Any) -> str:
    return _TIME.sub("", re.sub(r"\.0$", "", " ".join(str(cell).lower().split())))


def _year(digits: str) -> int:
    year = int(digits) if len(digits) == 4 else int(digits) + (2000 if int(digits) < 70 else 1900)
    if not 1900 <= year <= 2100:
        raise ValueError(digits)
    return year


def _date(year: str, month: str, day: str | None = None) -> Period:
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    checked = date(_year(year), number, int(day or 28))
    written = "opening" if checked.day == 1 and number % 3 == 1 else "date"
    return Period(checked.year, number, written, day=checked.day if day else None)


def _follows(start: str, end: str) -> bool:
    return (int(start) + 1) % 100 == int(end) % 100


def _part_of_year(match: re.Match[str], written: str, month: int) -> Period:
    if month > 12 or (match["start"] and not _follows(match["start"], match["year"])):
        raise ValueError(match[0])
    year = _year(match["start"]) + 1 if match["start"] else _year(match["year"])
    is_fiscal = bool(match["fiscal"] or match["start"])
    return Period(year, month, written, is_fiscal, bool(match["start"]) or (is_fiscal and written != "year"))


class PeriodReader:
    """Reads one column of periods. Where a label has two readings, the whole column settles which.

    Without `is_strict`, 2023-4 and 2011-12 are months, as they are in a command or a register.
    """

    def __init__(self, cells: Iterable[Any], pattern: str = "", is_strict: bool = False) -> None:
        texts = {_text(cell) for cell in cells}
        dates = [match for text in texts if (match := _EITHER_ORDER.fullmatch(text))]
        self._day_first = any(int(match[1]) > 12 or match[2] == "." for match in dates)
        self._month_first = any(int(match[3]) > 12 for match in dates)
        self._short = [match for text in texts if (match := _SHORT.fullmatch(text))] if is_strict else []
        self._pattern = compile_pattern(pattern) if pattern else None

    def quarter(self, cell: Any) -> int:
        try:
            period = self.read(cell)
        except TwoReadings as doubt:
            if doubt.quarter is None:
                raise
            return doubt.quarter
        if period.needs_year_end:
            raise ValueError(f"'{cell}' is in a fiscal year. Write the calendar quarter in which it ends, as 2023Q1.")
        return period.last_month() // 3

    def day(self, cell: Any) -> date:
        """A date, or the last day of a longer period."""
        if not self.is_period(cell):
            raise ValueError(f"'{cell}' is not a date. Write it as 2023-12-31 or 2023Q4.")
        self.quarter(cell)  # which refuses a fiscal year
        period = self.read(cell)
        return date(period.year, period.month, period.day or calendar.monthrange(period.year, period.month)[1])

    def read(self, cell: Any) -> Period:
        try:
            return self._read(_text(cell))
        except TwoReadings as doubt:
            message = f"'{cell}' could be {doubt}. Write it as 2023Q4 or 2023-12-31."
            raise TwoReadings(message, doubt.patterns, doubt.quarter) from None
        except ValueError:
            raise ValueError(f"'{cell}' is not a period. Write it as 2023Q4, 2023 or 2023-12-31.") from None

    def is_period(self, cell: Any) -> bool:
        try:
            self.read(cell)
        except ValueError as error:
            return isinstance(error, TwoReadings)
        return True

    def _read(self, text: str) -> Period:
        if self._pattern and (match := self._pattern.fullmatch(text)):
            return _by_pattern(match.groupdict())
        if self._short and (match := _SHORT.fullmatch(text)) and (period := self._year_and_number(match)):
            return period
        for written, pattern in _PARTS:
            if match := pattern.fullmatch(text):
                number = int(_ROMAN.get(match["number"], match["number"]))
                return _part_of_year(match, written, number * _MONTHS_IN[written])
        if re.fullmatch(r"[2-6]\d{4}", text):  # an Excel date that has lost its format
            day = date(1899, 12, 30) + timedelta(int(text))
            return _date(str(day.year), str(day.month), str(day.day))
        if match := _EITHER_ORDER.fullmatch(text):
            return self._day_and_month(*match.groups())
        for pattern in _DATES:
            match = pattern.fullmatch(text)
            if match and (not match["month"].isdigit() or int(match["month"]) in range(1, 13)):
                return _date(**match.groupdict())
        match = re.fullmatch(_YEAR, text)
        if match and (match["fiscal"] or len(match["start"] or match["year"]) == 4):
            return _part_of_year(match, "year", 12)
        raise ValueError(text)

    def _year_and_number(self, match: re.Match[str]) -> Period | None:
        """2023.4 and 2007-08 may be a quarter, a month or a fiscal year. None means a month."""
        year, mark, number = match.groups()
        numbers = {each["number"] for each in self._short}
        month = f"{{year}}{mark}{{month}}"
        if mark in ("-", "/") and all(_follows(each["year"], each["number"]) for each in self._short):
            if len(numbers) > 1 or int(number) not in range(1, 13):
                return Period(int(year) + 1, 12, "year", is_fiscal=True, needs_year_end=True)
            if len(number) == 2:
                raise TwoReadings("a month or a fiscal year", [month, f"*{mark}{{fiscal_year}}"])
        if numbers <= set("1234"):
            if mark in (".", "") and numbers != {"3"}:
                return Period(int(year), 3 * int(number), "quarter")
            raise TwoReadings("a quarter or a month", [f"{{year}}{mark}{{quarter}}", month])
        if (mark, number) == (".", "1") and any(each.startswith("0") for each in numbers):
            return Period(int(year), 10, "date")  # a spreadsheet has dropped the last zero of 2023.10
        return None

    def _day_and_month(self, first: str, mark: str, second: str, year: str) -> Period:
        orders = [(second, first), (first, second)]
        if self._day_first != self._month_first:
            orders = [orders[self._month_first]]
        possible = [order for order in orders if int(order[0]) <= 12] or orders
        readings = [_date(year, *order) for order in possible]
        if len({reading.month for reading in readings}) > 1:
            patterns = [mark.join(("{day}", "{month}", "{year}")), mark.join(("{month}", "{day}", "{year}"))]
            one, other = (reading.last_month() // 3 for reading in readings)
            raise TwoReadings("day/month or month/day", patterns, one if one == other else None)
        return readings[0]


def _by_pattern(fields: dict[str, Any]) -> Period:
    if "month" in fields:
        return _date(fields["year"], fields["month"], fields.get("day"))
    is_fiscal = "fiscal" in fields
    written, month = ("quarter", 3 * int(fields["quarter"])) if "quarter" in fields else ("year", 12)
    return Period(_year(fields["year"]), month, written, is_fiscal, needs_year_end=is_fiscal)
