"""The home and the choices for one run, and what its assets share."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from solvigil import UserError, tracking
from solvigil.config import quarters
from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil.plan import Market, Plan, Request
from solvigil.stages import compute, peers, watchlist
from solvigil.stages.history import History
from solvigil.stages.memo import Memo


class Session:
    """One run's view of a home. Inputs are read at their first use, so every asset of the run sees the same ones."""

    def __init__(self, home: Home, request: Request, run: dg.DagsterRun, stack: ExitStack) -> None:
        self.home, self.request, self.run, self._stack = home, request, run, stack
        self.scratch: Path = stack.enter_context(workspace(home, run.run_id))
        self.memo = Memo(home)

    @cached_property
    def market(self) -> Market:
        market = Market.read(self.home)
        self._stack.enter_context(compute.backend(market.settings.compute, self.scratch))
        return market

    @cached_property
    def plan(self) -> Plan:
        return self._plan("supervisory")

    @cached_property
    def papers_plan(self) -> Plan:
        return self._plan("published")

    def _plan(self, method: str) -> Plan:
        request = replace(self.request, method=method)
        if "dagster/partition" not in self.run.tags:  # the UI's Execute button on a check names none
            return self.market.plan(request)
        quarter = quarters.parse(self.run.tags["dagster/partition"])
        if quarter not in self.market.calendar:
            raise UserError(self.market.no_returns(quarter))
        return self.market.plan(request, quarter)

    @property
    def history(self) -> History:
        return History(self.plan, self.memo, self.scratch)

    def tracker(self, plan: Plan) -> "tracking.tracker.Tracker":
        return tracking.tracker.Tracker(plan, self.run.run_id, self.scratch)

    def warm_up(self) -> None:
        """Prepare for the later assets, while the run waits for dbt."""
        tracking.warm_up()
        peers.warm_up(self.plan)
        gc.freeze()  # so that a sweep need not visit all that was imported
        self._stack.callback(gc.unfreeze)

    def look_back_early(self) -> None:
        """Call it after `warm_up`, since imports are not safe in two threads at once."""
        self._stack.enter_context(watchlist.looking_back(self.history))


class Solvigil(dg.ConfigurableResource):
    """Whatever is left empty comes from the home's settings."""

    home: str = Field(default="", description="The market's folder.")
    line: str = Field(default="", description="A line of business, or total.")
    regime: str = Field(default="", description="A regime's name, or a file in the home.")
    seed: int | None = None

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Session]:
        assert context.run
        home, request = Home.at(self.home).require().create(), Request("", self.line, self.regime, self.seed)
        with ExitStack() as stack:
            yield Session(home, request, context.run, stack)


def configured(home: Home, request: Request) -> dict[str, Any]:
    """Run configuration. The method is no part of it, since each has a job of its own."""
    choices = {"home": str(home.root), "line": request.line, "regime": request.regime, "seed": request.seed}
    return {
        "resources": {
            "solvigil": {"config": {name: value for name, value in choices.items() if value not in ("", None)}}
        }
    }
