"""What a chart shows. The pack's script draws it, and the template `chart` gives it a key."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from solvigil.config.regimes import Regime
from solvigil.report.names import Row

COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#8a939d"]
BLUE, AMBER, GREEN, RED, *_, GREY = COLOURS
_FAN = ["origin", "target", "current", "predicted", "q05", "low", "q25", "q75", "high", "q95"]

Values = list[float | None]


@dataclass(frozen=True)
class Chart:
    periods: list[str]
    unit: str
    lines: list[dict[str, Any]] = field(default_factory=list)
    bars: Values = field(default_factory=list)
    limits: list[dict[str, Any]] = field(default_factory=list)
    fan: dict[str, Any] | None = None

    @property
    def has_capped(self) -> bool:
        return any(each["capped"] for each in self.lines)

    @property
    def json(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"), allow_nan=False)


def plain(values: Any) -> list[Any]:
    """To one decimal, with None for a gap."""
    array = np.asarray(values, dtype=float).round(1)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def line(name: str, values: Values, colour: str, bounds: list[float] | None = None) -> dict[str, Any]:
    """A value at one of the bounds was capped there."""
    capped = [index for index, value in enumerate(values) if value in bounds] if bounds else []
    return {"name": name, "values": values, "colour": colour, "capped": capped}


def limits(regime: Regime) -> list[dict[str, Any]]:
    found = [{"name": f"Minimum, {regime.minimum:g}%", "level": regime.minimum, "colour": RED}]
    if regime.watch > regime.minimum:
        found.append({"name": f"Watch level, {regime.watch:g}%", "level": regime.watch, "colour": AMBER})
    return found


def fan(forecast: Row | None) -> dict[str, Any] | None:
    if forecast is None or forecast["low"] is None:
        return None
    return {name: round(forecast[name], 1) if isinstance(forecast[name], float) else forecast[name] for name in _FAN}
