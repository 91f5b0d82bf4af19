"""The tables that dbt's sources name."""

from dataclasses import astuple
from typing import Any

from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.plan import Plan
from solvigil.returns import figures
from solvigil.returns.items import name_key

SOURCES = {
    "run": "as_of int, method text, line text, minimum double, proxy_floor double, proxy_share double",
    "calendar": "quarter int, is_full bool",
    "register": "insurer text, kind text, continues_as text, joined int, exited int, year_end int, "
    "ytd_includes_predecessor bool, is_own bool",
    "decisions": "position int, insurer text, quarter int, line text, item text, action text, value double, "
    "reason text, place text",
    "absolute_tests": "ratio text, low double, high double",
}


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
    }
    connection.execute("create schema if not exists inputs")
    for table, columns in SOURCES.items():
        database.insert(connection, f"inputs.{table}", columns, rows[table])
    connection.execute("create or replace view inputs.figures as select * from main.figures")
    connection.execute(f"""
        create or replace table inputs.error_cells as {figures.standing_errors(plan.home, plan.loads)};

        create or replace table inputs.printed_totals as
        select insurer, quarter, line, item, printed, parts, source
        from ({figures.stored(plan.home, plan.loads, "totals")}) left join names using (filed_as)
        qualify load = max(load) over (partition by {figures.KEY})
    """)
