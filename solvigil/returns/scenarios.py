"""The user's own stress scenarios. Each row moves one item by a percentage."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from solvigil.config.definitions import ITEMS
from solvigil.config.toml import unknown_name
from solvigil.returns.items import label_key
from solvigil.returns.records import Record, read_records

SHOCKABLE = [item for item, row in ITEMS.items() if row["capital_effect"]]


@dataclass(frozen=True)
class Shock:
    scenario: str
    item: str
    change: float  # in percent


def _item(record: Record) -> str:
    item = label_key(record.required("item"))
    if item in ITEMS and item not in SHOCKABLE:
        raise record.fault(f"a change in {item} has no one effect on capital. Use one of {', '.join(SHOCKABLE)}.")
    if fault := unknown_name([item], SHOCKABLE):
        raise record.fault(f"the item {fault}")
    return item


def _change(record: Record) -> float:
    written = record.required("change")
    has_percent_sign = "%" in written
    without_sign = replace(record, cells={"change": written.replace("%", "")})
    change = (without_sign if has_percent_sign else record).amount("change")
    if math.isnan(change) or change < -100:
        raise record.fault(f"change is '{written}'. Write a percentage from -100 up, such as -30 or 15%.")
    if 0 < abs(change) <= 1 and not has_percent_sign:
        raise record.fault(f"change is '{written}'. Write {100 * change:g}% or {change:g}%, whichever you mean.")
    return change


def read_scenarios(path: Path) -> list[Shock]:
    if not path.exists():
        return []
    shocks: dict[tuple[str, str], Shock] = {}
    for record in read_records(path, ["scenario", "item", "change"], amount_columns=["change"]):
        scenario, item = record.required("scenario"), _item(record)
        if (scenario, item) in shocks:
            raise record.fault(f"'{scenario}' already changes {item}. Keep one of the two rows.")
        shocks[scenario, item] = Shock(scenario, item, _change(record))
    return list(shocks.values())
