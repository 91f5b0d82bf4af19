"""Solvency regimes: a minimum, a watch level and a ladder of supervisory actions, read from data files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solvigil import UserError
from solvigil.config.settings import find_toml, is_number, read_toml, refuse_unknown


@dataclass(frozen=True)
class Rung:
    name: str
    floor: float | None  # the lowest rung has none
    action: str


@dataclass(frozen=True)
class Proxy:
    """Stands in for capital figures that a market does not publish: equity over a simple requirement."""

    label: str
    floor: float
    premium_share: float


@dataclass(frozen=True)
class Regime:
    name: str
    source: str
    minimum: float
    watch: float
    ladder: tuple[Rung, ...]
    proxy: Proxy | None

    def stage(self, ratios: Any) -> Any:
        """The rung of each ratio in an array, 1 being the best. A boundary belongs to the better rung."""
        # Rounding keeps 0.7 / 1.0 * 100 from slipping under 70.
        return 1 + sum((ratios.round(9) < rung.floor).astype(int) for rung in self.ladder[:-1])


def read(name: str, beside: Path | None = None) -> Regime:
    path = find_toml(name, "regimes", beside)
    table = read_toml(path)
    refuse_unknown(table, ["name", "source", "minimum", "watch", "ladder", "proxy"], path)
    minimum = table.get("minimum", 0)
    watch = table.get("watch", minimum)
    if not (is_number(minimum) and is_number(watch) and 0 < minimum <= watch):
        raise UserError(
            f"{path}: give a positive minimum in percent, and a watch level no lower: minimum = 100, watch = 150."
        )
    rungs = table.get("ladder") or [
        {"name": "Adequate", "from": watch},
        *([{"name": "Under the watch level", "from": minimum}] if watch > minimum else []),
        {"name": "Under the minimum"},
    ]
    try:
        ladder = tuple(Rung(str(rung["name"]), rung.get("from"), str(rung.get("action", ""))) for rung in rungs)
        floors: list[Any] = [rung.floor for rung in ladder[:-1]]
        ordered = floors and all(map(is_number, floors)) and floors == sorted(set(floors), reverse=True)
    except (KeyError, TypeError):
        ordered = False
    if not ordered or ladder[-1].floor is not None:
        raise UserError(
            f"{path}: list [[ladder]] from best to worst, each with a name and all but the last with a `from`."
        )
    try:
        proxy = Proxy(**table["proxy"]) if "proxy" in table else None
        if proxy and not (is_number(proxy.floor) and is_number(proxy.premium_share)):
            raise TypeError(proxy)
    except TypeError:
        raise UserError(f"{path}: [proxy] takes a label, and numbers for floor and premium_share.") from None
    return Regime(str(table.get("name", path.stem)), str(table.get("source", "")), minimum, watch, ladder, proxy)
