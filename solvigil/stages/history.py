"""Earlier quarters, rebuilt from what was known in each. No run reads another's results."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ml import NotEnoughData
from ml.solvency import forecast
from solvigil.plan import Plan
from solvigil.stages import reserves, solvency
from solvigil.stages.memo import Memo
from solvigil.stages.outcome import Outcome
from solvigil.warehouse.outputs import ASSESSED
from solvigil.warehouse.quarter import replayed
from solvigil.watchlist import ranking
from solvigil.watchlist.evidence import Evidence

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class History:
    plan: Plan
    memo: Memo
    scratch: Path
    _latest: dict[int, Tables] = field(default_factory=dict)  # one quarter, since a large market's takes much memory

    def tables(self, quarter: int) -> Tables:
        if quarter not in self._latest:
            self._latest.clear()
            then = self.plan.at(quarter)
            rebuild = partial(replayed, then, self.scratch, ASSESSED)
            self._latest[quarter] = self.memo.get(("tables", then.ratios_key), rebuild)
        return {name: table.copy(deep=False) for name, table in self._latest[quarter].items()}

    def _kept(self, what: Any, quarter: int, compute: Callable[[], Any]) -> Any:
        then = self.plan.at(quarter)
        return self.memo.get((what, then.ratios_key, then.inputs["settings"]), compute)

    @contextmanager
    def ahead(self, jobs: Iterable[tuple[Callable[["History", int], object], int]]) -> Iterator[None]:
        """Call each method for its quarter in another thread, so that the memo has the answers when they are wanted."""
        thread = ThreadPoolExecutor(1)
        try:
            for method, quarter in jobs:
                # Its result is dropped. Whoever asks for the answer meets any fault again.
                thread.submit(method, History(self.plan, self.memo, self.scratch), quarter)
            yield
        finally:
            thread.shutdown(cancel_futures=True)

    def outlook(self, quarter: int) -> forecast.Outlook | None:
        recipe = solvency.recipe(self.plan)
        try:
            panel = solvency.with_capital(self.tables(quarter)["panel"])
            return forecast.outlook(panel, quarter, recipe, run=self.memo.spread)
        except NotEnoughData:
            return None

    def reserve_warning(self, quarter: int) -> Outcome:
        tables = self.tables(quarter)
        return reserves.warn(
            tables["reserve_development"], tables["triangles"], self.plan.at(quarter), self.memo.spread
        )

    def forecasts(self, quarter: int) -> pd.DataFrame | None:
        return self._kept("forecasts", quarter, lambda: (found := self.outlook(quarter)) and found.forecasts)

    def reserves(self, quarter: int) -> pd.DataFrame | None:
        def review() -> pd.DataFrame | None:
            tables = self.tables(quarter)
            development, cells, panel = tables["reserve_development"], tables["triangles"], tables["panel"]
            return reserves.review(development, cells, panel, self.reserve_warning(quarter), self.memo.spread).work

        return self._kept("reserves", quarter, review)

    def evidence(self, quarter: int, with_forecasts: bool = False) -> Evidence:
        """Forecasts cost a model fit, so ask for them only where their probabilities count."""
        forecasts = self.forecasts(quarter) if with_forecasts else None
        reviewed = self.reserves(quarter)
        return Evidence.of(self.tables(quarter), forecasts, reviewed)

    def ranking(self, quarter: int, with_forecasts: bool) -> pd.DataFrame | None:
        return self._kept(
            ("ranking", with_forecasts), quarter, lambda: self.rankings([quarter], with_forecasts).get(quarter)
        )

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
