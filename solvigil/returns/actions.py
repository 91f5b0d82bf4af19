"""The actions that the committee has agreed, each with an owner and a due date."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from solvigil.returns.records import Record, read_records, template_columns
from solvigil.returns.sectors import sector_key

_TICKS = {"yes": date.min, "true": date.min, "done": date.min, "x": date.min, "no": None, "false": None, "": None}


@dataclass(frozen=True)
class Action:
    insurer: str  # empty where it concerns the whole market
    sector: str
    action: str
    owner: str
    start: int | None  # the quarter of the pack at whose meeting it was agreed
    due: date
    done: date | None

    def state(self, day: date) -> str:
        if self.done is not None and self.done <= day:
            return "done"
        return "overdue" if self.due < day else "open"


def _action(record: Record) -> Action:
    tick = record["done"].lower()
    return Action(
        record["insurer"],
        sector_key(record["sector"]),
        record.required("action"),
        record.required("owner"),
        record.optional_quarter("from"),
        record.day("due"),
        _TICKS[tick] if tick in _TICKS else record.day("done"),
    )


def read_actions(path: Path) -> list[Action]:
    if not path.exists():
        return []
    return list(
        map(_action, read_records(path, ["insurer", "action", "owner", "due"], template_columns("actions.csv")))
    )
