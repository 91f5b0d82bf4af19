"""Solvency regimes: a minimum, a watch level, absolute tests and a ladder of supervisory actions."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat, PositiveFloat, model_validator

from solvigil.config.toml import Table, find_toml, read_toml, validate
from solvigil.config.watchlist import Tests


class Rung(Table):
    name: str
    floor: FiniteFloat | None = Field(default=None, alias="from")  # the lowest rung has none
    action: str = ""


class Requirement(Table):
    """Required capital: the greatest of a floor, a share of a year's net earned premium and one of liabilities."""

    label: str
    floor: FiniteFloat
    premium_share: FiniteFloat = 0
    liability_share: FiniteFloat = 0


class Case(Requirement):
    sector: str = ""
    kind: Literal["", "insurer", "reinsurer"] = ""


class Proxy(Requirement):
    """Stands in for capital figures that a market does not publish: equity over a simple requirement."""

    cases: list[Case] = Field(default_factory=list)

    def requirement(self, sector: str, kind: str) -> Requirement:
        """The first case that fits a business, or else the usual one."""
        return next((case for case in self.cases if case.sector in ("", sector) and case.kind in ("", kind)), self)


class Regime(Table):
    name: str
    source: str = ""
    minimum: PositiveFloat
    watch: float = 0
    watch_is_binding: bool = True  # whether being under the watch level lists an insurer by itself
    tests: Tests = Field(default_factory=dict)
    ladder: list[Rung] = Field(default_factory=list)
    proxy: Proxy | None = None

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if "watch" in self.model_fields_set and not self.watch >= self.minimum:
            raise ValueError("give a watch level no lower than the minimum, as in minimum = 100, watch = 150.")
        if self.ladder:
            *upper, lowest = self.ladder
            floors = {rung.floor for rung in upper if rung.floor is not None}
            is_ordered = [rung.floor for rung in upper] == sorted(floors, reverse=True)
            if not upper or not is_ordered or lowest.floor is not None:
                raise ValueError("list [[ladder]] from best to worst, and give all but the last a `from`.")
        return self

    def with_tests(self, tests: Tests) -> Self:
        """A home's own ranges go over the regime's."""
        return self.replace(tests=self.tests | tests)

    def stage(self, ratios: Any) -> Any:
        """The rung of each ratio in an array, 1 being the best. A boundary belongs to the better rung."""
        # Rounding keeps 0.7 / 1.0 * 100 from slipping under 70.
        return 1 + sum((ratios.round(9) < rung.floor).astype(int) for rung in self.ladder[:-1])


def _plain_ladder(minimum: float, watch: float) -> list[Rung]:
    rungs: list[dict[str, Any]] = [{"name": "Adequate", "from": watch}]
    if watch > minimum:
        rungs.append({"name": "Under the watch level", "from": minimum})
    return [Rung(**rung) for rung in [*rungs, {"name": "Under the minimum"}]]


def read(name: str, beside: Path | None = None) -> Regime:
    path = find_toml(name, "regimes", beside)
    defaults = {"name": path.stem, "tests": read_toml(find_toml("generic", "regimes"))["tests"]}
    regime = validate(Regime, defaults | read_toml(path), path)
    watch = regime.watch or regime.minimum
    return regime.replace(watch=watch, ladder=regime.ladder or _plain_ladder(regime.minimum, watch))
