"""The home, and the choices for one run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import dagster as dg
from pydantic import Field, PrivateAttr

from solvigil import UserError
from solvigil.config import quarters
from solvigil.home.folder import Home
from solvigil.home.scratch import workspace
from solvigil.plan import Market, Request
from solvigil.steps import Run, running


class Solvigil(dg.ConfigurableResource):
    """Whatever is left empty comes from the home's settings."""

    home: str = Field(default="", description="The market's folder.")
    method: str = Field(default="", description="supervisory or published.")
    line: str = Field(default="", description="A line of business, or total.")
    regime: str = Field(default="", description="A regime's name, or a file in the home.")
    seed: int | None = None

    _stack: ExitStack = PrivateAttr()
    _runs: dict[str, Run] = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["Solvigil"]:
        with ExitStack() as self._stack:
            self._runs = {}
            if context.run:
                self._stack.enter_context(workspace(Home.at(self.home).require(), context.run.run_id))
            yield self

    def run(self, context: dg.AssetExecutionContext) -> Run:
        """Inputs are read at the first call, so every asset of a run sees the same ones."""
        if (key := context.partition_key) not in self._runs:
            market, quarter = Market.read(Home.at(self.home)), quarters.parse(key)
            if quarter not in market.calendar:
                raise UserError(market.no_returns(quarter))
            plan = market.plan(Request(self.method, self.line, self.regime, self.seed), quarter)
            self._runs[key] = self._stack.enter_context(running(plan, context.run.run_id))
        return self._runs[key]


def configured(home: Home, request: Request) -> dict[str, Any]:
    choices = {name: value for name, value in vars(request).items() if value not in ("", None)}
    return {"resources": {"solvigil": {"config": {"home": str(home.root), **choices}}}}
