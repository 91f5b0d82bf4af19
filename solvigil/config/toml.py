"""TOML files read into pydantic models. A mistake gets one sentence that names its place and its cure."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from solvigil import UserError, shipped

Model = TypeVar("Model", bound=BaseModel)

# What a value should have been, by pydantic's name for the fault.
_WANTED = {
    "string_type": "text in quotes",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "list_type": "a list",
    "dict_type": "a table",
    "model_type": "a table",
    "literal_error": "one of {expected}",
    "greater_than": "a number over {gt:g}",
    "greater_than_equal": "a {kind} from {ge:g} up",
    "less_than_equal": "a {kind} up to {le:,.0f}",
}


class Table(BaseModel):
    """A TOML table. A validator's ValueError is shown to the user as it stands."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(given, dict) and (fault := unknown_name(given, known)):
            raise ValueError(fault)
        return given

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid UTF-8 TOML: {error}.") from None


def find_toml(name: str, folder: str, beside: Path | None = None) -> Path:
    """A shipped layout or regime by its name, or the user's own by its path."""
    known = {path.stem: path for path in (shipped("data") / folder).glob("*.toml")}
    path = known.get(name) or (beside or Path()) / Path(name).expanduser()
    if not path.is_file():
        raise UserError(f"'{name}' is neither a file nor one of the {folder} {', '.join(sorted(known))}.")
    return path


def validate(model: type[Model], table: dict[str, Any], place: object) -> Model:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0], place)) from None


def _explain(fault: Any, place: object) -> str:
    keys, context = [key for key in fault["loc"] if isinstance(key, str)], fault.get("ctx", {})
    if fault["type"] == "value_error":
        return f"{place}, {'.'.join(keys)}: {context['error']}" if keys else f"{place}: {context['error']}"
    *tables, name = keys
    if tables:
        place = f"{place}, [{'.'.join(tables)}]"
    if fault["type"] == "missing":
        return f"{place}: {name} is missing. Add it."
    if fault["type"] not in _WANTED:
        return f"{place}: {name} cannot be {fault['input']!r}. {fault['msg']}."
    is_whole = all(isinstance(bound, int) for bound in context.values())
    wanted = _WANTED[fault["type"]].format(kind="whole number" if is_whole else "number", **context)
    return f"{place}: {name} must be {wanted}, not {fault['input']!r}."


def refuse_unknown(given: Iterable[str], known: Iterable[str], place: object) -> None:
    if fault := unknown_name(given, list(known)):
        raise UserError(f"{place}: {fault}")


def unknown_name(given: Iterable[str], known: list[str]) -> str | None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            cure = f"Did you mean '{close[0]}'?" if close else f"Use one of {', '.join(known)}."
            return f"'{name}' is not known. {cure}"
    return None
