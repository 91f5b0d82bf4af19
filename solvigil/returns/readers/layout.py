"""Layouts: data files that say where a kind of file keeps its figures."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from solvigil import UserError, shipped
from solvigil.config.toml import find_toml, read_toml, refuse_unknown
from solvigil.returns.items import IS_FLOW

BASES = ("ytd", "period", "year")
FORMS = ("table", "sheet-per-insurer", "statistical-book")
ROLES = ("insurer", "period", "line", "item", "value")
_KINDS: dict[type, str] = {str: "text in quotes", dict: "a table", list: "a list"}

Sums = dict[str, str | list[str]]


@dataclass(frozen=True)
class Layout:
    name: str = ""
    form: str = "table"
    unit: float = 0
    basis: str = ""
    decimal: str = ""
    encoding: str = ""
    currency: str = ""
    regime: str = ""
    register: str = ""
    sheet: str = ""
    period: str = ""
    line: str = ""
    item: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    items: Sums = field(default_factory=dict)
    lines: dict[str, Sums] = field(default_factory=dict)
    order: list[str] = field(default_factory=list)
    recognise: str = ""
    title: str = ""
    tables: list[dict[str, Any]] = field(default_factory=list)


def read(name: str, beside: Path | None = None) -> Layout:
    path = find_toml(name, "layouts", beside)
    table, blank = read_toml(path), Layout()
    refuse_unknown(table, [each.name for each in fields(Layout) if each.name != "name"], path)
    for key, value in table.items():
        if not (
            type(value) in (int, float) and value > 0 if key == "unit" else type(value) is type(getattr(blank, key))
        ):
            wanted = _KINDS.get(type(getattr(blank, key)), "a number over 0")
            raise UserError(f"{path}: {key} must be {wanted}, not {value!r}.")
    if "register" in table:
        table["register"] = str(path.parent / table["register"])
    if table.get("regime", "").endswith(".toml"):
        table["regime"] = str((path.parent / table["regime"]).resolve())
    layout = Layout(name=name if path.stem == name else str(path.resolve()), **table)
    refuse_unknown([layout.form], FORMS, f"{path}, form")
    refuse_unknown(filter(None, [layout.basis]), BASES, f"{path}, basis")
    refuse_unknown(filter(None, [layout.decimal]), ".,", f"{path}, decimal")
    refuse_unknown(layout.columns, ROLES, f"{path}, [columns]")
    refuse_unknown(filter(None, [layout.item, *layout.order, *(t.get("item") for t in layout.tables)]), IS_FLOW, path)
    for sums in [layout.items, *layout.lines.values(), *(each.get("items", {}) for each in layout.tables)]:
        if not isinstance(sums, dict) or not all(terms(value) for value in sums.values()):
            raise UserError(f'{path}: give each item a column or a list of columns, as in equity = "Total equity".')
        refuse_unknown(sums, IS_FLOW, path)
    return layout


def terms(value: Any) -> list[tuple[int, str]]:
    """A sum's columns with their signs. A leading minus subtracts."""
    labels = value if isinstance(value, list) else [value]
    if not all(isinstance(label, str) for label in labels):
        return []
    return [(-1, label[1:]) if label.startswith("-") else (1, label) for label in labels]


def self_describing() -> list[Layout]:
    """The shipped layouts that can tell their own files by content."""
    layouts = [read(path.stem) for path in sorted((shipped("data") / "layouts").glob("*.toml"))]
    return [layout for layout in layouts if layout.recognise]
