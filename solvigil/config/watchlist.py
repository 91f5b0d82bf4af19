"""The settings of the watchlist and of the absolute tests."""

import math
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, NonNegativeInt

from solvigil.config.definitions import RATIOS
from solvigil.config.toml import Table, refuse_unknown


def _two_numbers(given: Any) -> Any:
    are_numbers = isinstance(given, list) and all(type(n) in (int, float) and not math.isnan(n) for n in given)
    if not (are_numbers and len(given) == 2 and given[0] != given[1]):
        raise ValueError(f"give two different numbers, such as [0, 100], not {given!r}.")
    return given


def _known_ratios(tests: dict[str, list[float]]) -> dict[str, list[float]]:
    refuse_unknown(tests, RATIOS, "[tests]")
    return {ratio: sorted(limits) for ratio, limits in tests.items()}


Pair = Annotated[list[float], BeforeValidator(_two_numbers)]
Tests = Annotated[dict[str, Pair], AfterValidator(_known_ratios)]  # the range that passes, by ratio
Share = Annotated[float, Field(ge=0, le=1)]


class Watchlist(Table):
    worst_share: Share
    score_floor: Annotated[float, Field(ge=0, le=100)]
    failed_tests: NonNegativeInt
    impossible_returns: NonNegativeInt
    act_probability: Share
    memory: NonNegativeInt
    missing_points: Annotated[float, Field(ge=0, le=100)]
    weights: dict[str, NonNegativeFloat]
    scales: dict[str, Pair]
