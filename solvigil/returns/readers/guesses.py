"""Guesses at a sheet's shape and at the items that its labels mean, for a person to correct."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from solvigil.config.periods import PeriodReader
from solvigil.config.words import WORDS
from solvigil.returns.items import IS_FLOW, TOTAL, label_key, label_keys, line_key
from solvigil.returns.readers import amounts, measures, units
from solvigil.returns.readers.grid import Grid
from solvigil.returns.readers.headers import USUAL, Table, find_tables
from solvigil.returns.readers.headings import SEPARATOR, is_misspelt
from solvigil.returns.readers.layout import Shape

_ROWS = 200
_SLIGHT_WORDS = label_keys([*WORDS["labels"]["joiners"], *WORDS["totals"]["words"]])


@dataclass(frozen=True)
class Guess:
    table: Table
    labels: list[str]  # that may be items, in the file's order
    items: dict[str, str]  # the likeliest label of each
    has_periods: bool


@cache
def _stem(label: str) -> str:
    """Its words in any order and number, without the slight ones, a unit, or a last heading such as "All"."""
    parts = [units.split_heading(part)[0] for part in label.split(SEPARATOR)]
    words = label_key(" ".join(part for part in parts if line_key(part) != TOTAL)).split("_")
    return "_".join(sorted(word.removesuffix("s") for word in words if word not in _SLIGHT_WORDS))


def _likeness(label: str, item: str) -> float:
    """Zero for no likeness. An item's own name beats its other names, and any name beats a misspelling."""
    for rank, name in enumerate([item, *WORDS["items"].get(item, [])]):
        is_joined = label_key(label).replace("_", "") == label_key(name).replace("_", "")
        if is_joined or _stem(label) == _stem(name):
            return 2 - rank / 100
        if is_misspelt(_stem(label), _stem(name)):
            return 1 - rank / 100
    return 0


def likely_items(labels: list[str]) -> dict[str, str]:
    pairs = [(_likeness(label, item), item, label) for label in labels[:_ROWS] for item in IS_FLOW]
    chosen: dict[str, str] = {}
    for likeness, item, label in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness and item not in chosen and label not in chosen.values():
            chosen[item] = label
    return dict(sorted(chosen.items(), key=lambda pair: labels.index(pair[1])))


def item_in_title(titles: list[str]) -> str:
    """The item with the longest name that a title holds."""
    words = {word for title in titles for word in _stem(title).split("_")}
    if not words.isdisjoint(WORDS["labels"]["not_amounts"]):
        return ""
    names = [(name, item) for item in IS_FLOW for name in [item, *WORDS["items"].get(item, [])]]
    named = [(len(name), item) for name, item in names if set(_stem(name).split("_")) <= words]
    return max(named, default=(0, ""))[1]


def guess(grid: Grid) -> Guess | None:
    """A sheet is transposed if the column that should name insurers names items, and its headings do not."""
    upright = _guess(grid)
    if upright and not upright.items and grid.height <= 5 * _ROWS:
        names = grid.coded(upright.table.roles["insurer"], upright.table.body).labels
        if len(likely_items(names)) > 1 and not upright.has_periods:
            return _guess(grid.turned(), lead=(upright.table.roles["insurer"], upright.table.header)) or upright
    return upright


def _guess(grid: Grid, lead: tuple[int, int] | None = None) -> Guess | None:
    """`lead` is the cell that heads the insurers, if that is known."""
    rows = grid.rows(range(min(grid.height, _ROWS)))
    header = lead[0] if lead else _header(rows)
    if header is None:
        return None
    roles = {"insurer": lead[1]} if lead else _roles(rows[header], list(filter(_has_figures, rows[header + 1 :])))
    if "insurer" not in roles:
        return None
    heads = rows[header]
    unique = {index: head for index, head in enumerate(heads) if head and heads.count(head) == 1}
    columns = {role: unique.get(index, f"${grid.column_name(index)}") for role, index in roles.items()}
    tables = find_tables(grid, Shape(columns=columns, transposed=grid.transposed))
    table = next((table for table in tables if not table.missing_roles), None)
    if table is None:
        return None
    bands = measures.find_bands(table)
    if "item" in table.roles:
        labels = grid.coded(table.roles["item"], table.body).labels
    else:
        periods = {band.period for band in bands}
        paths = [each.parts for band in bands for each in band.headings if _has_amounts(table, each.index)]
        labels = [SEPARATOR.join(part for part in parts if part and part not in periods) for parts in paths]
    labels = [label for label in dict.fromkeys(labels) if label]
    return Guess(table, labels, likely_items(labels), "period" in table.roles or any(band.period for band in bands))


def _has_amounts(table: Table, column: int) -> bool:
    cells = table.grid.columns[column][table.body.start : table.body.stop][: 50 * _ROWS]
    return any(amounts.is_amount(cell.as_py()) for cell in cells)


def _has_figures(row: list[str]) -> bool:
    periods = PeriodReader(row, is_strict=True)
    return any(amounts.is_amount(cell) and not periods.is_period(cell) for cell in row)


def _header(rows: list[list[str]]) -> int | None:
    """The row with a usual heading for the insurer, or else the top of the last header above the first figures."""
    is_figures = list(map(_has_figures, rows))
    if not any(is_figures):
        return None
    first = is_figures.index(True)
    above = [number for number in range(first) if sum(map(bool, rows[number])) > 1]
    usual = [number for number in above if label_keys(rows[number]) & set(USUAL["insurer"])]
    if usual:
        return usual[-1]
    if not above:
        return first - 1 if first else None
    header = above[-1]
    while header - 1 in above and not rows[header][0]:
        header -= 1
    return header


def _roles(header: list[str], filled: list[list[str]]) -> dict[str, int]:
    columns = {index: [row[index] for row in filled if row[index]] for index in range(len(header))}
    keys = [label_key(cell) for cell in header]
    roles: dict[str, int] = {}
    for role, usual in USUAL.items():
        if found := [keys.index(key) for key in usual if key in keys and keys.index(key) not in roles.values()]:
            roles[role] = found[0]

    def mostly(index: int, test: Callable[[str], bool]) -> bool:
        cells = columns[index]
        return index not in roles.values() and sum(map(bool, map(test, cells))) > 0.8 * len(cells)

    for index in columns:
        repeats = len(set(columns[index])) < len(columns[index]) or len(filled) < 3  # which amounts seldom do
        if "period" not in roles and repeats and mostly(index, PeriodReader(columns[index], is_strict=True).is_period):
            roles["period"] = index
    texts = [index for index in columns if mostly(index, lambda cell: not amounts.is_amount(cell))]
    numbers = [index for index in columns if mostly(index, amounts.is_amount)]
    listing = [index for index in texts if len(likely_items(list(dict.fromkeys(columns[index])))) > 1]
    if listing and "item" not in roles and ("insurer" in roles or len(texts) > 1):
        roles["item"] = listing[0]
    texts = [index for index in texts if index not in roles.values()]
    if "insurer" not in roles and texts:
        roles["insurer"] = max(texts, key=lambda index: len("".join(set(columns[index]))))
        texts.remove(roles["insurer"])
    if texts and "item" not in roles and ("value" in roles or len(numbers) == 1):
        roles["item"] = texts[-1]
    if "item" in roles and "value" not in roles and len(numbers) == 1 and "period" in roles:
        roles["value"] = numbers[0]
    if "item" not in roles:
        roles.pop("value", None)
    return roles
