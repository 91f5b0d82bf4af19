"""The tables that dbt's sources name."""

from dataclasses import astuple
from typing import Any

from solvigil.config.own_ratios import OwnRatio
from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.plan import Plan
from solvigil.returns import figures, sectors
from solvigil.returns.businesses import Businesses
from solvigil.returns.decisions import Decision
from solvigil.warehouse.project import manifest

Row = tuple[Any, ...]


def _columns(source: str) -> str:
    declared = manifest()["sources"][f"source.solvigil.inputs.{source}"]["columns"]
    return ", ".join(f"{name} {column['data_type']}" for name, column in declared.items())


def _definition(ratio: OwnRatio) -> Row:
    inherited = map(ratio.inherits, ["is_over_premium", "uses_expenses", "uses_triangles"])
    return ratio.name, ratio.inputs, ratio.uses_flows, ratio.looks_back, ratio.is_over_equity, *inherited


def _successor(business: str, name: str, businesses: Businesses) -> str:
    """A business goes on in the same sector. An insurer's only business may join another's only one in any."""
    own_name, sector = sectors.split(business)
    theirs = businesses.by_sector(name)
    if len(theirs) == 1 and len(businesses.by_sector(own_name)) <= 1:
        return next(iter(theirs.values()))
    return sectors.label(name, sector)


def _register(filers: set[str], businesses: Businesses, plan: Plan) -> list[Row]:
    """A row for each registered business. An entry with no sector holds for all of its insurer's."""
    own = {entry.insurer for entry in plan.market.entries}
    waiting = set(filers)
    for entry in plan.register.entries:
        if entry.sector or not businesses.by_sector(entry.insurer):
            waiting.add(sectors.label(entry.insurer, entry.sector or sectors.GENERAL))
    rows = {}
    while waiting:
        business = waiting.pop()
        if business in rows or not (found := plan.register.entry(business)):
            continue
        successor = found.continues_as and _successor(business, found.continues_as, businesses)
        waiting.update([successor] if successor else [])
        history = successor, found.joined, found.exited, found.year_end, found.ytd_includes_predecessor
        rows[business] = (business, found.kind, *history, found.insurer in own)
    return [rows[business] for business in sorted(rows)]


def _business(business: str, plan: Plan) -> Row:
    name, sector = sectors.split(business)
    entry, proxy = plan.register.entry(business), plan.regime.proxy
    needed = proxy and proxy.requirement(sector, entry.kind if entry and entry.kind else "insurer")
    requirement = (needed.floor, needed.premium_share, needed.liability_share) if needed else (None, None, None)
    return business, name, sector, sector == sectors.LIFE, *requirement


def _decision(position: int, decision: Decision, businesses: Businesses) -> Row:
    stranger = sectors.label(decision.insurer, decision.sector or sectors.GENERAL)
    business = businesses.find(decision.insurer, decision.sector) or stranger
    figure = decision.quarter, decision.line, decision.item
    return position, business, *figure, decision.action, decision.value, decision.reason, decision.place


def write(connection: Connection, plan: Plan) -> None:
    filers = figures.define(connection, plan.home, plan.loads, plan.register)
    businesses = Businesses([(filer, filer) for filer in sorted(filers)], plan.register)
    register = _register(filers, businesses, plan)
    rows: dict[str, list[Row]] = {
        "run": [(plan.as_of, plan.method, plan.line, plan.regime.minimum)],
        "calendar": list(plan.calendar.items()),
        "businesses": [_business(each, plan) for each in sorted(filers | {row[0] for row in register})],
        "register": register,
        "decisions": [_decision(position, each, businesses) for position, each in enumerate(plan.decisions)],
        "absolute_tests": [(ratio, *map(str, sorted(limits))) for ratio, limits in plan.regime.tests.items()],
        "scenarios": list(map(astuple, plan.market.scenarios)),
        "own_ratio_definitions": list(map(_definition, plan.settings.own_ratios)),
        "formula_steps": [(r.name, n, *step) for r in plan.settings.own_ratios for n, step in enumerate(r.steps)],
    }
    connection.execute("create schema if not exists inputs")
    for source, given in rows.items():
        database.insert(connection, f"inputs.{source}", _columns(source), given)
    # Both papers are about general business.
    wanted = sectors.IS_GENERAL if plan.method == "published" else "true"
    connection.execute(f"""
        create or replace view inputs.figures as from main.figures where {wanted};

        create or replace table inputs.error_cells as
        from ({figures.standing_errors(plan.home, plan.loads)}) where {wanted};

        create or replace table inputs.printed_totals as
        select insurer, quarter, line, item, printed, parts, source
        from ({figures.stored(plan.home, plan.loads, "totals")}) left join names using (filed_as)
        where insurer is null or {wanted}
        qualify load = max(load) over (partition by {figures.KEY})
    """)
