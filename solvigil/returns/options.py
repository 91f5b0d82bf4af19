"""What a user can tell `load`, and the questions that it asks when a file leaves something in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solvigil import UserError

BASES = ("ytd", "period", "year")
SUMS_ARE = ("totals", "parts")
TRIANGLE_FORMS = ("cumulative", "incremental")


@dataclass(frozen=True)
class Options:
    layout: str = ""
    basis: str = ""
    decimal: str = ""
    periods: Path | None = None
    register: Path | None = None
    currency: str = ""
    unit: float = 0
    year_end: int = 0
    period_pattern: str = ""
    sums_are: str = ""  # what rows and classes are that equal the sum of others, with no label to say so
    triangles: str = ""  # the form of those that do not say
    replace: int | None = None  # the number of the load whose place the files take
    accept_periods: bool = False  # even one in the future, or far from all others
    simulated: bool = False
    from_inbox: bool = False  # nobody chose the layout and basis for this file, so doubt about them refuses it

    @property
    def answers(self) -> dict[str, Any]:
        """Those given that take the place of the layout's key of the same name."""
        names = ("decimal", "currency", "unit", "year_end", "period_pattern", "sums_are", "triangles")
        return {name: getattr(self, name) for name in names if getattr(self, name)}


class Question(UserError):
    """A refusal that one field of `Options` can answer. With no choices, the answer is free text."""

    def __init__(self, message: str, option: str = "", choices: Sequence[object] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = tuple(choices)
