"""A home's settings. The commented template is the one place that states the defaults."""

import difflib
import math
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from solvigil import UserError, shipped
from solvigil.home.folder import Home

Settings = dict[str, Any]

METHODS = ("supervisory", "published")
_CHOICES = {"method": METHODS, "scaling": ("robust", "market", "insurer"), "basis": ("", "ytd", "period", "year")}
_AT_LEAST = {"window": 4, "yearly_window": 3, "max_k": 2, "boruta_iterations": 10, "published_boruta_iterations": 10}
_AT_LEAST |= dict.fromkeys(["units", "width", "max_width", "epochs", "batch_size", "restarts", "horizon"], 1)
_AT_MOST = {"worst_share": 1, "act_probability": 1, "min_explained": 1, "missing_points": 100, "seed": 2**31 - 2}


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


def refuse_unknown(given: Iterable[str], known: Iterable[str], place: object) -> None:
    known = list(known)
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            cure = f"Did you mean '{close[0]}'?" if close else f"Use one of {', '.join(known)}."
            raise UserError(f"{place}: '{name}' is not known. {cure}")


def defaults() -> Settings:
    template = (shipped("data") / "home" / "settings.toml").read_text(encoding="utf-8")
    return tomllib.loads(re.sub(r"^# (?=\w+ = )", "", template, flags=re.MULTILINE))


def read(home: Home) -> Settings:
    path = home / "settings.toml"
    return _overlay(defaults(), read_toml(path) if path.exists() else {}, str(path))


def _overlay(base: Settings, changes: Settings, place: str) -> Settings:
    refuse_unknown(changes, base, place)
    for name, value in changes.items():
        if isinstance(base[name], dict) and isinstance(value, dict):
            _overlay(base[name], value, f"{place}, [{name}]")
        elif wanted := _wanted(name, base[name], value):
            raise UserError(f"{place}: {name} must be {wanted}, not {value!r}.")
        else:
            base[name] = value
    return base


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and not math.isnan(value)


def _wanted(name: str, default: Any, value: Any) -> str | None:
    """What the value should have been, if it is not."""
    if name in _CHOICES:
        return None if value in _CHOICES[name] else f"one of {', '.join(filter(None, _CHOICES[name]))}"
    if isinstance(default, list):
        fits = isinstance(value, list) and len(value) == 2 and all(map(is_number, value)) and value[0] != value[1]
        return None if fits else f"two different numbers, such as {default}"
    if is_number(default):
        least, most = _AT_LEAST.get(name, 0), _AT_MOST.get(name, math.inf)
        fits = is_number(value) and least <= value <= most and type(value) in (int, type(default))
        kind = "a whole number" if isinstance(default, int) else "a number"
        return None if fits else f"{kind} from {least}" + (f" to {most}" if most < math.inf else " up")
    return (
        None
        if type(value) is type(default)
        else {str: "text in quotes", bool: "true or false"}.get(type(default), "a table")
    )
