"""Layouts: data files that say where a kind of file keeps its figures."""

import codecs
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from solvigil import shipped
from solvigil.config.periods import compile_pattern
from solvigil.config.toml import Table, find_toml, read_toml, refuse_unknown, validate
from solvigil.config.words import WORDS
from solvigil.returns.items import IS_FLOW

ROLES = list(WORDS["headings"])
AREA = re.compile(r"([A-Z]{1,3})([1-9]\d*):([A-Z]{1,3})([1-9]\d*)?")

# What each `form` is short for.
_FORMS: dict[str, dict[str, Any]] = {
    "table": {},
    "sheet-per-insurer": {"sheets_are": "insurer"},
    "statistical-book": {"required": False, "misspellings": True, "states_unit": True},
}


def _terms(given: Any) -> Any:
    labels = [given] if isinstance(given, str) else given
    if not (isinstance(labels, list) and labels and all(isinstance(label, str) for label in labels)):
        raise ValueError('give each item a column or a list of columns, as in equity = "Total equity".')
    return labels


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"'{name}' is not an encoding. Give one such as utf-8, cp1251 or cp949.") from None


def _pattern(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


def _area(area: str) -> str:
    if not AREA.fullmatch(area):
        raise ValueError(f"'{area}' is not a range. Write it as A5:F40, or as A5:F to reach the last row.")
    return area


def _rows(given: Any) -> Any:
    return [str(row) if type(row) is not int else f"${row}" for row in given] if isinstance(given, list) else given


Sums = dict[str, Annotated[list[str], BeforeValidator(_terms)]]


class Shape(Table):
    """One kind of table. docs/layouts.md explains each key."""

    # Where it is
    sheet: str = ""
    tab: str = ""
    title: str = ""
    range: Annotated[str, AfterValidator(_area)] = ""
    required: bool = True
    transposed: bool = False
    # Where each part of a figure's identity is
    columns: dict[str, str] = Field(default_factory=dict)
    across: list[Literal["item", "line", "period", ""]] = Field(default_factory=list)
    sheets_are: Literal["", "insurer", "period", "line", "sector"] = ""
    order: list[str] = Field(default_factory=list)
    fill_down: bool = False
    insurer: str = ""
    period: str = ""
    line: str = ""
    sector: str = ""
    item: str = ""
    items: Sums = Field(default_factory=dict)
    lines: dict[str, Sums] = Field(default_factory=dict)
    optional: list[str] = Field(default_factory=list)
    misspellings: bool = False
    # What is no figure
    skip_rows: Annotated[list[str], BeforeValidator(_rows)] = Field(default_factory=list)
    skip_classes: list[str] = Field(default_factory=list)
    total_rows: list[str] = Field(default_factory=list)
    total_class: str = ""
    sums_are: Literal["", "totals", "parts"] = ""
    banners: dict[str, Literal["insurer", "reinsurer"]] = Field(default_factory=dict)
    blanks: list[str] = Field(default_factory=list)
    # How amounts and periods are written
    unit: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 0
    states_unit: bool = False
    decimal: Literal["", ".", ","] = ""
    period_pattern: Annotated[str, AfterValidator(_pattern)] = ""
    year_end: Annotated[int, Field(ge=1, le=12)] = 0

    @property
    def named_labels(self) -> list[str]:
        """Those that its items are read from."""
        sums = [self.items, *self.lines.values()]
        return [signed(term)[1] for each in sums for terms in each.values() for term in terms]


class Layout(Shape):
    """A kind of file. Its keys for a table are those of its only kind of table, or else shared by its `tables`."""

    basis: Literal["", "ytd", "period", "year"] = ""
    encoding: Annotated[str, AfterValidator(_encoding)] = ""
    currency: str = ""
    regime: str = ""
    register_file: str = Field(default="", alias="register")
    recognise: str = ""
    sector_titles: dict[str, str] = Field(default_factory=dict)  # each takes the place of `title` for its sector
    tables: list[Shape] = Field(default_factory=list)

    @model_validator(mode="wrap")
    @classmethod
    def _expand_form(cls, given: Any, handler: Any) -> Any:
        if isinstance(given, dict) and "form" in given:
            keys = dict(given)
            form = str(keys.pop("form"))
            if form not in _FORMS:
                raise ValueError(f"form must be one of {', '.join(_FORMS)}, not '{form}'.")
            given = _FORMS[form] | keys
        return handler(given)

    def shapes(self, answers: dict[str, Any]) -> list[Shape]:
        """Each kind of table with all its keys. `answers` come from the user, and overrule the layout."""
        shared = Shape.model_construct(**{key: getattr(self, key) for key in Shape.model_fields})
        answers = {key: value for key, value in answers.items() if key in Shape.model_fields}
        shapes = []
        for table in self.tables or [Shape()]:
            own = {key: getattr(table, key) for key in table.model_fields_set}
            shapes.append(shared.replace(**own | {"columns": self.columns | table.columns} | answers))
        return shapes


def signed(term: str) -> tuple[int, str]:
    """A leading minus subtracts."""
    return (-1, term[1:]) if term.startswith("-") else (1, term)


def read(name: str) -> tuple[str, Layout]:
    """A layout's name, which is its full path unless it is a shipped one, and the layout."""
    path = find_toml(name, "layouts")
    layout = validate(Layout, read_toml(path), path)
    for shape in layout.shapes({}):
        refuse_unknown(shape.columns, ROLES, f"{path}, [columns]")
        summed = [item for sums in (shape.items, *shape.lines.values()) for item in sums]
        single = [signed(item)[1] for item in (shape.item, *shape.order) if item]
        refuse_unknown([*single, *summed], IS_FLOW, path)
    if layout.register_file:
        layout = layout.replace(register_file=str(path.parent / layout.register_file))
    if layout.regime.endswith(".toml"):
        layout = layout.replace(regime=str((path.parent / layout.regime).resolve()))
    return name if path.stem == name else str(path.resolve()), layout


def self_describing() -> list[tuple[str, Layout]]:
    """The shipped layouts that can tell their own files by content."""
    layouts = [read(path.stem) for path in sorted((shipped("data") / "layouts").glob("*.toml"))]
    return [(name, layout) for name, layout in layouts if layout.recognise]
