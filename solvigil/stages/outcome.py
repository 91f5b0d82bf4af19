"""What a stage gives, or why it could give nothing."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ml import NotEnoughData


@dataclass
class Outcome:
    work: Any = None  # what later stages build on
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # to publish
    notes: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # for whoever reads the report
    pictures: dict[str, bytes] = field(default_factory=dict)  # added by whoever draws them
    skipped: str = ""

    def need(self) -> Any:
        """The work. A stage that needs a skipped one is skipped for the same reason."""
        if self.skipped:
            raise NotEnoughData(self.skipped)
        return self.work
