"""The tables that dbt's sources name."""

from dataclasses import astuple
from typing import Any

from solvigil.config.own_ratios import OwnRatio
from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.plan import Plan
from solvigil.returns import figures
from solvigil.returns.items import name_key
from solvigil.warehouse.project import manifest


def _columns(source: str) -> str:
    declared = manifest()["sources"][f"source.solvigil.inputs.{source}"]["columns"]
    return ", ".join(f"{name} {column['data_type']}" for name, column in declared.items())


def _definition(ratio: OwnRatio) -> tuple[Any, ...]:
    inherited = map(ratio.inherits, ["is_over_premium", "uses_expenses", "uses_triangles"])
    return ratio.name, ratio.inputs, ratio.uses_flows, ratio.looks_back, ratio.is_over_equity, *inherited


def write(connection: Connection, plan: Plan) -> None:
    names = figures.define(connection, plan.home, plan.loads, plan.register)
    proxy, own = plan.regime.proxy, {entry.insurer for entry in plan.market.entries}

    def insurer(spelling: str) -> str:
        return plan.register.name(spelling) or names.get(name_key(spelling), spelling)

    rows: dict[str, list[tuple[Any, ...]]] = {
        "run": [
            (
                plan.as_of,
                plan.method,
                plan.line,
                plan.regime.minimum,
                proxy and proxy.floor,
                proxy and proxy.premium_share,
            )
        ],
        "calendar": list(plan.calendar.items()),
        "register": [(e.insurer, e.kind, *astuple(e)[3:8], e.insurer in own) for e in plan.register.entries],
        "decisions": [(n, insurer(each.insurer), *astuple(each)[1:]) for n, each in enumerate(plan.decisions)],
        "absolute_tests": [(ratio, *map(str, sorted(limits))) for ratio, limits in plan.regime.tests.items()],
        "scenarios": list(map(astuple, plan.market.scenarios)),
        "own_ratio_definitions": list(map(_definition, plan.settings.own_ratios)),
        "formula_steps": [(r.name, n, *step) for r in plan.settings.own_ratios for n, step in enumerate(r.steps)],
    }
    connection.execute("create schema if not exists inputs")
    for source, given in rows.items():
        database.insert(connection, f"inputs.{source}", _columns(source), given)
    connection.execute("create or replace view inputs.figures as select * from main.figures")
    connection.execute(f"""
        create or replace table inputs.error_cells as {figures.standing_errors(plan.home, plan.loads)};

        create or replace table inputs.printed_totals as
        select insurer, quarter, line, item, printed, parts, source
        from ({figures.stored(plan.home, plan.loads, "totals")}) left join names using (filed_as)
        qualify load = max(load) over (partition by {figures.KEY})
    """)
