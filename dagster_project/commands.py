"""What the longer commands do, and what they print."""

from pathlib import Path

import click

from dagster_project.cli import say
from solvigil import UserError
from solvigil.config import quarters
from solvigil.home import database
from solvigil.home.folder import Home
from solvigil.home.scratch import abandoned
from solvigil.plan import Market, Plan, Request
from solvigil.publication import recovery, results
from solvigil.returns import ledger
from solvigil.returns.decisions import STATUSES, read_events


def request(
    method: str | None = None, line: str | None = None, regime: str | None = None, seed: int | None = None
) -> Request:
    if regime and Path(regime).is_file():
        regime = str(Path(regime).resolve())  # the run reads it from another folder
    return Request(method or "", line or "", regime or "", seed)


def demo(home: Home, insurers: int, length: int, seed: int) -> None:
    from solvigil.returns.load import Options, load, withdraw
    from solvigil.simulation import simulate

    earlier = ledger.standing(ledger.read(home))
    if earlier and not earlier[0].simulated:
        raise UserError(f"{home.root} holds real returns. Give the demo a folder of its own with --home.")
    paths = simulate(insurers, length, seed).write(home.create() / "simulated")
    (receipt,) = load(home, [paths["returns"]], Options(basis="ytd", register=paths["register"], simulated=True))
    say(receipt)
    for other in earlier:
        if other.simulated and other.key != receipt.load.key:
            withdraw(home, str(other.number))


def _plans(market: Market, wanted: Request, quarter: int | None, start: int | None) -> list[Plan]:
    last = market.latest_quarter if quarter is None else quarter
    chosen = [each for each in market.calendar if (last if start is None else start) <= each <= last]
    if not chosen:
        raise UserError(
            market.no_returns(last)
            if start is None
            else f"There are no returns from {quarters.label(start)} to {quarters.label(last)}."
        )
    return [market.plan(wanted, each) for each in chosen]


def _is_published(plan: Plan) -> bool:
    found = results.find(plan)
    return (
        found is not None
        and found["edition"] == plan.key
        and found.report.exists()
        and found["request"] == vars(plan.request)
    )


def run(market: Market, wanted: Request, quarter: int | None, start: int | None, force: bool) -> None:
    plans = _plans(market, wanted, quarter, start)
    recovery.settle(market.home)
    due = [plan for plan in plans if force or not _is_published(plan)]
    if due or abandoned(market.home):
        from dagster_project.launch import launch

        launch("quarter", market, due)
    for plan in plans:
        result = results.find(plan)
        assert result
        counts = ", ".join(f"{result['statuses'][name]} {name}" for name in STATUSES if name in result["statuses"])
        state = "published" if plan in due else "already up to date"
        say(f"{result.name}{' (simulated)' * plan.simulated}: {state}. {counts}".strip())
        for remark in result["remarks"] if plan is plans[-1] else ():
            say(f"  {remark}")
        click.echo(result.report)


def backtest(market: Market, wanted: Request, quarter: int | None, start: int | None, events: Path | None) -> None:
    from dagster_project.launch import launch

    (plan,) = _plans(market, wanted, quarter, None)
    if events and not read_events(events):
        raise UserError(f"{events} lists no events. Add rows under its header.")
    config = {"events": str(events.resolve()) if events else "", "start": quarters.label(start) if start else ""}
    launch("replay", market, [plan], {"backtest": {"config": config}})
    result = results.find(plan, results.BACKTEST)
    assert result
    say("\n".join([f"{result.name}{' (simulated)' * plan.simulated}: published.", *result["remarks"]]))
    summaries = {
        "backtest_scores": "pivot {} on model using round(first(value), 3) group by metric order by metric",
        "warning_scores": "select * exclude (as_of, method, line) from {}",
    }
    for name, query in summaries.items():
        if name in result["tables"]:
            table = database.connect().sql(query.format(database.parquet(result.table(name)))).df()
            click.echo(
                (table if "metric" in table else table.set_index("ranking").T.round(1).reset_index(names="")).to_string(
                    index=False, na_rep=""
                )
            )


def status(home: Home) -> None:
    recovery.settle(home.require())
    loads = ledger.read(home)
    for load in loads:
        span = f"{quarters.label(load.quarters[0])} to {quarters.label(load.quarters[-1])}"
        click.echo(
            f"Load {load.number}: {load.file}, {span}, {load.figures:,} figures"
            + " (withdrawn)" * bool(load.withdrawn_at)
        )
    market = Market.read(home) if ledger.standing(loads) else None
    for result in results.every(home):
        stale = result.staleness(market) if market else "its returns are withdrawn"
        click.echo(f"{result.name}: " + (f"stale, as {stale}" if stale else "up to date"))
        click.echo(f"  {result.report if result.report.exists() else result.folder}")
