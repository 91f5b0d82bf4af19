"""A table of any shape as one panel: a record for each insurer's row, by a band for each period or class across."""

from dataclasses import dataclass
from functools import partial
from operator import contains

import numpy as np

from solvigil import UserError
from solvigil.config.words import WORDS
from solvigil.returns.readers import numbers
from solvigil.returns.readers.body import Body
from solvigil.returns.readers.grid import Coded
from solvigil.returns.readers.labels import is_total
from solvigil.returns.readers.measures import Band, Measure
from solvigil.returns.readers.numbers import Holds
from solvigil.returns.readers.scales import Scale
from solvigil.returns.sectors import sector_key

ABSENT = -1


@dataclass(frozen=True)
class Term:
    sign: int
    column: int
    label: str
    positions: np.ndarray  # of each record's row in the body, or ABSENT


@dataclass(frozen=True)
class Series:
    """One measure in one band, for every record."""

    measure: Measure
    band: Band
    terms: list[Term]
    printed: np.ndarray  # as the file has it, before any unit
    unit: np.ndarray | float


@dataclass
class Panel:
    body: Body
    firsts: np.ndarray  # the position of each record's first row in the body
    names: Coded  # these four are "" where the rows do not give them
    periods: Coded
    lines: Coded
    sectors: Coded
    series: list[Series]

    @property
    def rows(self) -> np.ndarray:
        return self.body.rows[self.firsts]

    def place(self, record: int, role: str) -> str:
        table = self.body.table
        return table.grid.place(self.rows[record], table.roles.get(role, table.span.start))

    def cells(self) -> list[np.ndarray]:
        """The amounts as printed, before any are added up: a total counts the part that a blank sum leaves out."""
        terms = {(term.column, term.label): term for series in self.series for term in series.terms}
        return [_amounts(self.body, term) for term in terms.values()]

    def holds(self, term: Term) -> np.ndarray:
        holds = self.body.numbers[term.column].holds
        return np.where(term.positions == ABSENT, Holds.NOTHING, holds[term.positions]) if self.body.is_long else holds


def read_panel(body: Body, scale: Scale) -> Panel:
    blank = Coded.constant("", len(body.rows))
    names, periods, lines = (body.keys.get(role, blank) for role in ("insurer", "period", "line"))
    if "year" in body.keys and "period" in body.keys:
        periods = periods.paired(body.keys["year"]).map(lambda pair: _with_year(body, *pair))
    sectors = body.keys.get("sector", blank).map(sector_key)
    everything = np.arange(len(body.rows))
    firsts, positions = _pivot(body, names, periods, lines, sectors) if body.is_long else (everything, {})
    series = []
    for band in body.bands:
        for measure in body.measures:
            labels = [label for _, label in measure.terms]
            if all(label in (positions if body.is_long else band.columns) for label in labels):
                terms = [
                    Term(
                        sign, band.columns["" if body.is_long else label].index, label, positions.get(label, everything)
                    )
                    for sign, label in measure.terms
                ]
                series.append(Series(measure, band, terms, *_add_up(body, terms, scale)))
    names, periods, lines, sectors = (coded.take(firsts) for coded in (names, periods, lines, sectors))
    return Panel(body, firsts, names, periods, lines, sectors, series)


def _with_year(body: Body, part: str, year: str) -> str:
    """A period from two columns. The column's heading says whether a bare number is a quarter or a month."""
    table = body.table
    if not part or not year or year in part:
        return part or year
    if part.isdigit():
        is_month = any(text.isdigit() and int(text) > 4 for text in body.keys["period"].labels)
        is_month |= table.grid.row(table.header)[table.roles["period"]].lower() in WORDS["periods"]["month_headings"]
        return f"{year}-{part:0>2}-28" if is_month else f"{year} Q{part}"
    return part if sum(map(str.isdigit, part)) > 2 else f"{year} {part}"


def group_numbers(*codes: np.ndarray) -> np.ndarray:
    """A number for each distinct combination."""
    groups = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        groups = np.unique(groups * (each.max(initial=0) + 1) + each, return_inverse=True)[1]
    return groups


def _repeats(groups: np.ndarray) -> np.ndarray:
    """How many earlier rows are in each row's group."""
    order = np.argsort(groups, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return counts


def _pivot(body: Body, *keys: Coded) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Gather a long table's rows into records. Returns their first rows, and their rows for each label."""
    items = body.keys["item"]
    if (unnamed := items.where(lambda text: not text) & keys[0].where(lambda name: name and not is_total(name))).any():
        place = body.table.grid.place(body.rows[unnamed.argmax()], body.table.roles["item"])
        raise UserError(f"{place}: this figure has no item. Fill it in, or add fill_down = true to the layout.")
    spellings = {label: {each.text for each in found} for label, found in body.labels.items()}
    same_item = items.map(lambda text: frozenset(label for label in spellings if text in spellings[label]))
    returns = group_numbers(*(coded.codes for coded in keys))
    records = group_numbers(returns, _repeats(group_numbers(returns, same_item.codes)))
    firsts = np.sort(np.unique(records, return_index=True)[1])
    record_of = np.empty(len(firsts), np.int64)
    record_of[records[firsts]] = np.arange(len(firsts))
    first_of_return = np.unique(returns[firsts], return_index=True)[1][returns[firsts]]
    positions = {}
    for label in spellings:
        rows = np.flatnonzero(items.where(partial(contains, spellings[label])))
        own = np.full(len(firsts), ABSENT)
        own[record_of[records[rows]]] = rows
        # A repeated row completes its sums from the first, so that two values for a figure come to light.
        positions[label] = np.where(own == ABSENT, own[first_of_return], own)
    return firsts, positions


def _amounts(body: Body, term: Term) -> np.ndarray:
    values = body.numbers[term.column].values
    return np.where(term.positions == ABSENT, np.nan, values[term.positions]) if body.is_long else values


def _add_up(body: Body, terms: list[Term], scale: Scale) -> tuple[np.ndarray, np.ndarray | float]:
    """A sum with a blank part is blank: missing is never zero. It is in the unit of its first part."""
    unit = scale.of(terms[0].column, terms[0].positions)
    parts = []
    for term in terms:
        values = _amounts(body, term)
        if len(terms) == 1 and term.sign > 0:
            return values, unit  # which keeps a dash apart from a zero
        parts.append(term.sign * values * (scale.of(term.column, term.positions) / unit))
    return np.sum(parts, axis=0) + 0.0, unit


def refuse_text(panel: Panel, series: Series, is_figure: np.ndarray) -> None:
    body = panel.body
    for term in series.terms:
        if (is_text := is_figure & (panel.holds(term) >= Holds.TEXT)).any():
            raise numbers.refusal(body.table.grid, body.rows[term.positions[is_text.argmax()]], term.column, body.mark)
