"""Earlier quarters, rebuilt from what was known in each. No run reads another's results."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ml import NotEnoughData
from ml.solvency import forecast
from solvigil.plan import Plan
from solvigil.stages import reserves, solvency
from solvigil.stages.memo import Memo
from solvigil.stages.outcome import Outcome
from solvigil.warehouse.quarter import replayed
from solvigil.watchlist import ranking
from solvigil.watchlist.evidence import Evidence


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

    def reserve_warning(self, quarter: int) -> Outcome:
        tables = self.tables(quarter)
        return reserves.warn(
            tables["reserve_development"], tables["triangles"], self.plan.at(quarter), self.memo.spread
        )

    def reserves(self, quarter: int) -> pd.DataFrame | None:
        tables = self.tables(quarter)
        development, cells, panel = tables["reserve_development"], tables["triangles"], tables["panel"]
        return reserves.review(development, cells, panel, self.reserve_warning(quarter), self.memo.spread).work

    def evidence(self, quarter: int, with_forecasts: bool = False) -> Evidence:
        """Forecasts cost a model fit, so ask for them only where their probabilities count."""
        outlook = self.outlook(quarter) if with_forecasts else None
        return Evidence.of(self.tables(quarter), outlook.forecasts if outlook else None, self.reserves(quarter))

    def rankings(self, quarters: Iterable[int], with_forecasts: bool = False) -> dict[int, pd.DataFrame]:
        """Consecutive quarters' lists, each from its own evidence. One in which nobody wrote the line has none."""
        lists: dict[int, pd.DataFrame] = {}
        previous = None
        for quarter in quarters:
            evidence = self.evidence(quarter, with_forecasts)
            if not evidence.standing.empty:
                previous = ranking.after(evidence, previous, self.plan.regime, self.plan.settings.watchlist)
                lists[quarter] = previous
        return lists
