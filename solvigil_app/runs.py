"""Which quarters a request covers, and which of them need a run."""

from pathlib import Path

import solvigil_app
from solvigil import UserError, warehouse
from solvigil.config import quarters
from solvigil.home.folder import Home
from solvigil.home.scratch import abandoned
from solvigil.plan import Market, Plan, Request
from solvigil.publication import recovery, results


def request(
    home: Home, method: str | None = None, line: str | None = None, regime: str | None = None, seed: int | None = None
) -> Request:
    if regime and Path(regime).is_file():
        # The run reads it from another folder, and one inside the home must move with the home.
        path = Path(regime).resolve()
        regime = f"./{path.relative_to(home.root)}" if path.is_relative_to(home.root) else str(path)
    return Request(method or "", line or "", regime or "", seed)


def plans(market: Market, wanted: Request, quarter: int | None, start: int | None = None) -> list[Plan]:
    last = market.plan(wanted).as_of if quarter is None else quarter
    first = last if start is None else start
    chosen = [each for each in market.calendar if first <= each <= last]
    if chosen:
        return [market.plan(wanted, each) for each in chosen]
    if start is None:
        raise UserError(market.no_returns(last))
    raise UserError(f"There are no returns from {quarters.label(start)} to {quarters.label(last)}.")


def publish(market: Market, wanted: list[Plan], force: bool = False) -> list[Plan]:
    """Run the plans whose results are not up to date, and return them."""
    recovery.settle(market.home)
    due = [plan for plan in wanted if force or not results.is_published(plan)]
    if due or abandoned(market.home):
        with warehouse.runner.kept_loaded():  # dbt loads on one core while Dagster loads on the other
            solvigil_app.launch.publish(market, due)
    return due
