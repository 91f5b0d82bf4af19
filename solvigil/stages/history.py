"""Earlier quarters, rebuilt from what was known in each. No run reads another's results."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

import pandas as pd

from ml import NotEnoughData
from ml.solvency import forecast
from solvigil.plan import Plan
from solvigil.stages import reserves, solvency
from solvigil.stages.memo import Memo
from solvigil.stages.outcome import Outcome
from solvigil.warehouse.quarter import is_small, replayed
from solvigil.watchlist import ranking
from solvigil.watchlist.evidence import Evidence

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class History:
    plan: Plan
    memo: Memo
    scratch: Path
    _locks: dict[int, Lock] = field(default_factory=dict)
    _latest: dict[int, Tables] = field(default_factory=dict)  # one quarter, since a large market's takes much memory

    def tables(self, quarter: int) -> Tables:
        if quarter not in self._latest:
            self._latest.clear()
            self._latest[quarter] = self._rebuilt(quarter)
        return {name: table.copy(deep=False) for name, table in self._latest[quarter].items()}

    def _rebuilt(self, quarter: int) -> Tables:
        then = self.plan.at(quarter)
        with self._locks.setdefault(quarter, Lock()):
            return self.memo.get(("tables", then.ratios_key), lambda: replayed(then, self.scratch))

    @contextmanager
    def rebuilding(self, quarters: Iterable[int]) -> Iterator[None]:
        """Rebuild these quarters ahead of their use. A small market's SQL keeps only one core busy."""

        def rebuild(quarter: int) -> None:
            self._rebuilt(quarter)  # the memo keeps them, and whoever asks for them meets any fault again

        thread = ThreadPoolExecutor(1)
        try:
            for quarter in quarters if is_small(self.plan) else []:
                thread.submit(rebuild, quarter)
            yield
        finally:
            thread.shutdown(cancel_futures=True)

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
