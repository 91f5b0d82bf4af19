"""Earlier quarters, rebuilt from what was known in each. No run reads another's results."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ml import NotEnoughData
from ml.solvency import forecast
from solvigil.plan import Plan
from solvigil.stages import solvency
from solvigil.stages.memo import Memo
from solvigil.warehouse.quarter import replayed
from solvigil.watchlist.scoring import Evidence, assess


@dataclass(frozen=True)
class History:
    plan: Plan
    memo: Memo
    scratch: Path

    def tables(self, quarter: int) -> dict[str, pd.DataFrame]:
        then = self.plan.at(quarter)
        return self.memo.get(("tables", then.ratios_key), lambda: replayed(then, self.scratch))

    def outlook(self, quarter: int) -> forecast.Outlook | None:
        recipe = solvency.recipe(self.plan)
        try:
            panel = solvency.with_capital(self.tables(quarter)["panel"])
            fits = forecast.fit_years(panel, quarter, recipe, self.memo.spread)
            return forecast.outlook(panel, quarter, recipe, fits, self.memo.spread)
        except NotEnoughData:
            return None

    def assessment(self, quarter: int) -> pd.DataFrame | None:
        """None if no insurer wrote the line then."""
        then = self.plan.at(quarter)
        return self.memo.get(("assessment", then.ratios_key, then.inputs["settings"]), lambda: self._assess(quarter))

    def _assess(self, quarter: int) -> pd.DataFrame | None:
        tables, outlook = self.tables(quarter), self.outlook(quarter)
        if tables["filing_status"].empty:
            return None
        known = Evidence.of(
            tables["filing_status"], tables["latest_ratios"], tables["panel"], outlook and outlook.forecasts
        )
        return assess(known, self.plan.regime, self.plan.settings.watchlist).reset_index()
