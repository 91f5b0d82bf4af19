"""The figures read from one file, before they are committed to a home."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solvigil.returns.items import IS_FLOW, TOTAL

SCHEMA = pa.schema(
    [
        ("filed_as", pa.string()),
        ("quarter", pa.int32()),
        ("line", pa.string()),
        ("item", pa.string()),
        ("value", pa.float64()),
        ("is_nil", pa.bool_()),
        ("source", pa.string()),
    ]
)


@dataclass(frozen=True)
class PrintedTotal:
    """A figure that the file states a second time, beside the sum of the parts that it should equal."""

    filed_as: str | None
    quarter: int
    line: str
    item: str
    printed: float
    parts: float
    source: str


@dataclass
class Batch:
    tables: list[pa.Table] = field(default_factory=list)
    totals: list[PrintedTotal] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)  # the styles in which periods were written
    notes: list[str] = field(default_factory=list)

    def add(
        self, names: Any, quarters: Any, lines: Any, items: Any, values: Sequence[float] | np.ndarray, sources: Any
    ) -> None:
        """Add a run of figures. Every argument but `values` may be one value for all. Blanks are not figures."""
        amounts = np.asarray(values, dtype=float)
        given = [names, quarters, lines, items, amounts + 0.0, (amounts == 0) & np.signbit(amounts), sources]
        name, quarter, line, item, *rest = [
            pa.repeat(pa.scalar(value, kind), len(amounts)) if isinstance(value, str | int) else pa.array(value, kind)
            for value, kind in zip(given, SCHEMA.types, strict=True)
        ]
        line = pc.if_else(pc.is_in(item, _BALANCES), TOTAL, line)
        self.tables.append(pa.table([name, quarter, line, item, *rest], schema=SCHEMA).filter(~np.isnan(amounts)))

    def check(self, total: PrintedTotal) -> None:
        if not math.isnan(total.printed):
            self.totals.append(total)

    def figures(self) -> pa.Table:
        return pa.concat_tables([SCHEMA.empty_table(), *self.tables])


_BALANCES = pa.array([item for item, is_flow in IS_FLOW.items() if not is_flow])
