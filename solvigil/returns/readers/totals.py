"""Telling totals from insurers and from classes, by their labels and by arithmetic."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from solvigil.returns.items import IS_FLOW, TOTAL, line_key
from solvigil.returns.options import SUMS_ARE, Question
from solvigil.returns.readers import headings, labels, sums
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.grid import Coded
from solvigil.returns.readers.known import KnownInsurers
from solvigil.returns.readers.panel import Panel, group_numbers

_MOST_RETURNS = 200  # that are weighed to find a total among classes


@dataclass
class Case:
    """What speaks for one label being a total."""

    matches: int = 0
    columns: int = 0
    is_whole: bool = True
    evidence: dict[float, float] = field(default_factory=dict)

    def add(self, found: sums.Sum) -> None:
        self.matches += 1
        self.columns += found.columns
        self.is_whole &= found.is_whole
        self.evidence |= found.evidence

    def is_proved(self, rows: int) -> bool:
        return sum(self.evidence.values()) >= sums.needed_digits(self.is_whole, rows)


def _ask(place: str, doubt: str, other: str) -> Question:
    return Question(
        f"{place}: {doubt}. Say whether it is a total (--sums-are totals) or {other} (--sums-are parts).",
        option="sums_are",
        choices=SUMS_ARE,
    )


def groups(panel: Panel) -> Iterator[np.ndarray]:
    """The records of each period and class that the rows give, in order."""
    numbers = group_numbers(panel.periods.codes, panel.lines.codes)
    order = np.argsort(numbers, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def total_rows(panel: Panel, is_known: np.ndarray, register: KnownInsurers, batch: Batch) -> np.ndarray:
    """Which records are totals. `is_known` marks those that a label gives away."""
    names, sums_are = panel.names, panel.body.table.shape.sums_are
    is_suspect = names.where(lambda name: not register.name(name))
    is_hinted = is_suspect & names.where(lambda name: not name or labels.may_be_total(name))
    cases: dict[str, Case] = defaultdict(Case)
    filed = np.zeros(len(names.labels), int)
    largest: Counter[str] = Counter()
    is_sum, most_rows = np.zeros(len(is_known), bool), 1
    cells = panel.cells()
    for records in groups(panel):
        values = np.stack([column[records] for column in cells], axis=1)
        sizes = np.nansum(np.abs(values), axis=1) * ~is_known[records]
        filed += np.bincount(names.codes[records[sizes > 0]], minlength=len(filed))
        most_rows = max(most_rows, len(records))
        found = sums.find_sums(values, ~is_known[records], is_hinted[records], is_suspect[records])
        for each in found:
            if is_known[records[each.row]]:
                continue
            cases[names.at(records[each.row])].add(each)
            is_sum[records[each.row]] = True
        if np.count_nonzero(sizes) > 2 and is_hinted[top := records[sizes.argmax()]]:
            largest[names.at(top)] += 1

    totals = set()
    for name in sorted({*cases, *largest} - {""}):
        code, case = names.labels.index(name), cases[name]
        record = int((names.codes == code).argmax())
        is_regular = case.matches >= (0.5 if is_hinted[record] else sums.AGREEMENT) * filed[code]
        if is_regular and (is_hinted[record] or (sums_are != "parts" and case.is_proved(most_rows))):
            totals.add(name)
            continue
        is_likely = is_regular and (case.is_whole or len(case.evidence) > 1)
        if is_likely or (labels.says_total(name) and largest[name] == filed[code]):
            doubt = "equals the sum of other rows" if is_likely else "reads as a total, yet is no sum of other rows"
            if sums_are == "totals":
                totals.add(name)
            elif not sums_are and (case.evidence or not is_likely):
                raise _ask(panel.place(record, "insurer"), f"'{name}' {doubt}", "an insurer")
            elif not sums_are:
                batch.note(f"'{name}' {doubt}, and is read as an insurer. If it is a total, use --sums-are totals")
    return is_known | names.where(lambda name: name in totals) | (is_sum & names.where(lambda name: not name))


def class_names(panel: Panel, is_figure: np.ndarray, batch: Batch) -> dict[str, str | None]:
    """The line under which each class is loaded: its own, the total, or none for a subtotal or one left out."""
    shape, body = panel.body.table.shape, panel.body
    stated = dict.fromkeys([*(band.line for band in body.bands), *panel.lines.take(is_figure).labels])
    lines: dict[str, str | None] = {label: line_key(label) for label in stated}
    for label in filter(None, stated):
        named = [each for each in [*shape.skip_classes, shape.total_class] if each and _names(panel, each, label)]
        body.found.update(named)
        if named:
            lines[label] = TOTAL if named == [shape.total_class] else None
        elif labels.is_breakdown(label):
            lines[label] = None
            batch.list_under("left out, as parts of another class", [label])
    members = [line for line in dict.fromkeys(lines.values()) if line and line != TOTAL]
    spelling = {line: label for label, line in lines.items()}
    has_total = any(line == TOTAL for label, line in lines.items() if label)
    verdicts = _judge_classes(panel, lines, members, spelling, is_figure) if members else {}
    for member, is_whole in verdicts.items():
        becomes = TOTAL if is_whole and not has_total else None
        has_total |= is_whole
        batch.list_under("read as the total of the classes" if becomes else "subtotals left out", [spelling[member]])
        lines = {label: becomes if line == member else line for label, line in lines.items()}
    return lines


def _names(panel: Panel, pattern: str, label: str) -> bool:
    columns = [heading for band in panel.body.bands if band.line == label for heading in band.headings]
    return headings.fits(label, pattern) or any(pattern in (f"${each.address}", each.text) for each in columns)


def _judge_classes(
    panel: Panel,
    lines: dict[str, str | None],
    members: list[str],
    spelling: dict[str | None, str],
    is_figure: np.ndarray,
) -> dict[str, bool]:
    """The classes that are totals, and whether each covers all the others."""
    members, values = _by_class(panel, lines, members, is_figure)
    sums_are = panel.body.table.shape.sums_are
    is_hinted = np.array([labels.says_total(spelling[each]) or labels.may_be_total(spelling[each]) for each in members])
    everyone = np.ones(len(members), bool)
    found = {each.row: each for each in sums.find_sums(values, everyone, is_hinted, everyone)} if values.size else {}
    verdicts = {}
    for row, member in enumerate(members):
        label, case = spelling[member], Case()
        if row in found:
            case.add(found[row])
            if is_hinted[row] or (sums_are != "parts" and case.is_proved(len(members))):
                verdicts[member] = case.is_whole
                continue
        if row not in found and labels.is_bare_total(label):
            verdicts[member] = True
            continue
        is_doubtful = case.evidence and (case.is_whole or case.columns > 1)
        if is_doubtful or (labels.says_total(label) and len(members) > 1) or (case.matches and sums_are == "totals"):
            if not sums_are:
                doubt = (
                    "equals the sum of other classes" if is_doubtful else "reads as a total, yet is no sum of others"
                )
                raise _ask(panel.body.table.place, f"the class '{label}' {doubt}", "a class of its own")
            if sums_are == "totals":
                verdicts[member] = case.is_whole and bool(case.matches)
    return verdicts


def _by_class(
    panel: Panel, lines: dict[str, str | None], members: list[str], is_figure: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The classes in the file's order, and a matrix of them by insurer, period and item."""
    returns = group_numbers(panel.names.codes, panel.periods.codes, panel.sectors.codes)
    counts = np.bincount(returns[is_figure], minlength=1)
    fullest = np.argsort(-counts, kind="stable")[:_MOST_RETURNS]
    records = np.flatnonzero(is_figure & np.isin(returns, fullest))
    leading = [lines[panel.lines.at(record)] for record in records[returns[records] == fullest[0]]]
    members = [line for line in dict.fromkeys([*leading, *members]) if line in members]
    slots = np.unique(returns[records], return_inverse=True)[1]
    own = panel.lines.take(records)
    blocks: dict[tuple[str, str], np.ndarray] = {}
    for series in panel.series:
        if IS_FLOW[series.measure.item] and not series.measure.line:
            classes = Coded.constant(series.band.line, len(records)) if series.band.line else own
            classes = classes.map(lines.get)
            rows = np.array([members.index(line) if line in members else -1 for line in classes.labels])[classes.codes]
            key = series.band.period, series.measure.item
            block = blocks.setdefault(key, np.full((len(members), len(fullest)), np.nan))
            block[rows[rows >= 0], slots[rows >= 0]] = series.printed[records][rows >= 0]
    return members, np.hstack([np.empty((len(members), 0)), *blocks.values()])
