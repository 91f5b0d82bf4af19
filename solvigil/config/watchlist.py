"""The settings of the watchlist and of the absolute tests."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt

from solvigil.config.toml import Table


def _two_numbers(given: Any) -> Any:
    are_numbers = isinstance(given, list) and all(type(n) in (int, float) and not math.isnan(n) for n in given)
    if not (are_numbers and len(given) == 2 and given[0] != given[1]):
        raise ValueError(f"give two different numbers, such as [0, 100], not {given!r}.")
    return given


Pair = Annotated[list[float], BeforeValidator(_two_numbers)]
Share = Annotated[float, Field(ge=0, le=1)]


class Watchlist(Table):
    worst_share: Share
    failed_tests: NonNegativeInt
    impossible_returns: NonNegativeInt
    act_probability: Share
    memory: NonNegativeInt
    missing_points: Annotated[float, Field(ge=0, le=100)]
    weights: dict[str, NonNegativeFloat]
    scales: dict[str, Pair]
