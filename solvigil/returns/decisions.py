"""What analysts have decided: on figures, on statuses, and which events befell insurers."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from solvigil.returns.items import IS_FLOW, TRIANGLE_ITEM, label_key, line_key
from solvigil.returns.records import Record, read_records, template_columns
from solvigil.returns.sectors import sector_key

STATUSES = ("act", "silent", "watch", "unknown", "clear", "exited")


@dataclass(frozen=True)
class Decision:
    insurer: str
    quarter: int
    line: str | None
    item: str | None
    action: str
    value: float | None
    reason: str
    place: str
    sector: str = ""


@dataclass(frozen=True)
class Override:
    insurer: str
    status: str
    reason: str
    owner: str
    start: int
    expires: int  # the last quarter in which it holds
    sector: str = ""


@dataclass(frozen=True)
class Event:
    insurer: str
    quarter: int
    event: str


def _decision(record: Record) -> Decision:
    action, item = record.choice("action", ["accept", "correct", "exclude"]), label_key(record["item"]) or None
    is_cell = bool(item and re.fullmatch(TRIANGLE_ITEM, item))
    if item and item not in IS_FLOW and not is_cell:
        raise record.fault(f"'{record['item']}' is not an item. Copy its name from `solvigil export figures`.")
    value = record.amount("value") if action == "correct" else None
    if value is not None and (not item or math.isnan(value)):
        raise record.fault("a correction needs an item, and its value in currency units.")
    line = line_key(record["line"]) if record["line"] and (not item or is_cell or IS_FLOW[item]) else None
    insurer, reason = record.required("insurer"), record.required("reason")
    sector = sector_key(record["sector"])
    return Decision(insurer, record.quarter("period"), line, item, action, value, reason, record.place, sector)


def read_decisions(path: Path) -> list[Decision]:
    if not path.exists():
        return []
    records = read_records(path, ["insurer", "period", "action", "reason"], template_columns("decisions.csv"))
    return list(map(_decision, records))


def read_overrides(path: Path) -> list[Override]:
    if not path.exists():
        return []
    records = read_records(path, ["insurer", "status", "reason", "owner", "from", "expires"], ["sector"])
    return [
        Override(
            record.required("insurer"),
            record.choice("status", STATUSES),
            record.required("reason"),
            record.required("owner"),
            record.quarter("from"),
            record.quarter("expires"),
            sector_key(record["sector"]),
        )
        for record in records
    ]


def read_events(path: Path) -> list[Event]:
    records = read_records(path, ["insurer", "date", "event"])
    return [Event(record.required("insurer"), record.quarter("date"), record["event"]) for record in records]
