"""What `load` tells its user about each file."""

from dataclasses import dataclass, field
from typing import Any

from solvigil.config import quarters
from solvigil.returns.ledger import Load

CHANGES_SHOWN = 10


@dataclass
class Receipt:
    load: Load
    notes: list[str]
    is_new: bool = True
    is_restored: bool = False
    changed: int = 0  # how many standing figures it gave another value
    changes: list[tuple[Any, ...]] = field(default_factory=list)  # the first of them

    def __str__(self) -> str:
        lines = [self._headline(), *self.notes]
        if self.changed:
            lines.append(f"changes {self.changed:,} earlier figures (`solvigil export changes` lists all):")
            lines += ["  {} {} {} {}: {:,.2f} is now {:,.2f}".format(*change) for change in self.changes]
        return "\n  ".join(lines)

    def _headline(self) -> str:
        load = self.load
        if self.is_restored:
            return f"Restored load {load.number} from {load.file}"
        if not self.is_new:
            return f"{load.file} is already load {load.number}." + ("" if self.notes else " Nothing changed.")
        span = " to ".join(dict.fromkeys(map(quarters.label, (load.quarters[0], load.quarters[-1]))))
        return f"Load {load.number}: {load.figures:,} figures for {span} from {load.file}"
