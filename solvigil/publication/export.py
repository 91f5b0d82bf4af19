"""Tables out of a home, as CSV, Excel or Parquet."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from solvigil import UserError, report
from solvigil.config import quarters
from solvigil.config.toml import refuse_unknown
from solvigil.home import database, files
from solvigil.home.database import Connection
from solvigil.home.scratch import workspace
from solvigil.plan import Market, Request
from solvigil.publication import results
from solvigil.returns import figures, ledger
from solvigil.returns.records import FORMULA_START
from solvigil.returns.sectors import split_relation

_FILED = f"""
    select insurer, {figures.PERIOD} as period, line, item, value, source, is_nil as nil, filed_as, basis, load
    from {{}} order by insurer, period, line, item, load
"""
FILED = {"figures": _FILED.format("figures"), "versions": _FILED.format("versions"), "changes": figures.CHANGES}
QUARTERLY = [
    "queries",
    "ratios",
    "flows",
    "market",
    "filings",
    "groups",
    "group_sweep",
    "selection",
    "forecasts",
    "forecast_inputs",
    "scores",
]
QUARTERLY += ["stress", "stress_summary"]
QUARTERLY += ["failure_selection", "failure_models"]
QUARTERLY += ["watchlist", "reasons", "citations", "signals", "overrides", "actions", "exposures"]
QUARTERLY += ["reserves", "reserve_lines", "reserve_models", "accident_years", "triangles"]
BACKTESTED = ["backtest", "backtest_scores", "calibration", "lead_times", "warning_scores"]
BACKTESTED += ["failure_backtest", "failure_scores", "failure_capture", "failure_rates", "failure_calibration"]
BACKTESTED += ["reserve_backtest", "reserve_scores"]
TABLES = [*FILED, "register", *QUARTERLY, *BACKTESTED]


def _published(market: Market, table: str, request: Request, quarter: int | None) -> results.Result:
    plan = market.plan(request, quarter)
    kind, command = (
        (results.BACKTEST, "backtest") if table in BACKTESTED else (plan.method, f"run --method {plan.method}")
    )
    if result := results.find(plan, kind):
        return result
    others = [each.name for each in results.every(market.home)][-6:]
    raise UserError(
        f"There are no {kind} results for {plan.period}, line {plan.line}. Make them with `solvigil {command} "
        f"--quarter {plan.period}`" + (f", or ask for one of: {'; '.join(others)}." if others else ".")
    )


def _query(
    connection: Connection, market: Market, table: str, request: Request, quarter: int | None
) -> tuple[str, str]:
    """SQL for a table, and anything that its reader should be told."""
    simulated = "These figures are simulated. " if any(load.simulated for load in market.loads) else ""
    register = ledger.register(market.home, market.loads, market.entries)
    if table == "register":
        rows = [
            (
                e.insurer,
                e.kind or "insurer",
                e.continues_as,
                e.joined and quarters.label(e.joined),
                "; ".join(e.aliases) or None,
                e.exited and quarters.label(e.exited),
                e.year_end,
                e.sector or None,
                e.condition,
                e.condition_from and quarters.label(e.condition_from),
            )
            for e in register.entries
        ]
        columns = "insurer text, kind text, continues_as text, from text, aliases text, exited text, year_end int"
        columns += ", sector text"
        columns += ", condition text, condition_from text"
        database.insert(connection, "register", columns, rows)
        return "from register", simulated
    if table in FILED:
        figures.define(connection, market.home, market.loads, register)
        line = request.line and market.line(request.line, max(load.quarters[-1] for load in market.loads))
        conditions = [f"line = {database.literal(line)}"] if line else []
        conditions += [f"period <= '{quarters.label(quarter)}'"] if quarter else []
        split_relation(connection.sql(FILED[table])).create_view("exported")
        return f"from exported where {' and '.join(conditions) or 'true'}", simulated
    result = _published(market, table, request, quarter)
    query = f"from {database.parquet(result.table(table))}"
    if stale := result.staleness(market):
        return query, f"{simulated}These results are stale: {stale}. Run again to renew them."
    return query, simulated


def _write_csv(connection: Connection, query: str, path: Path) -> None:
    """A spreadsheet would run text that starts like a formula, so such text gets a leading apostrophe."""
    relation, starts = connection.sql(query), ", ".join(map(database.literal, FORMULA_START))
    columns = [
        f"""if("{name}"[1] in ({starts}), '''' || "{name}", "{name}") as "{name}" """
        if kind == "VARCHAR"
        else f'"{name}"'
        for name, kind in zip(relation.columns, map(str, relation.types), strict=True)
    ]
    relation.select(", ".join(columns)).write_csv(str(path), header=True)


def export(market: Market, table: str, request: Request, quarter: int | None, output: Path | None) -> str:
    """Write to `output`, or as CSV to standard output. Returns what the reader should be told."""
    refuse_unknown([table], TABLES, "table")
    suffix = output.suffix.lower() if output else ".csv"
    if suffix not in (".csv", ".xlsx", ".parquet") or (output and not output.parent.is_dir()):
        raise UserError(f"Cannot write {output}. Name a .csv, .xlsx or .parquet file in a folder that exists.")
    connection = database.connect()
    query, notice = _query(connection, market, table, request, quarter)
    if output is None:
        with workspace(market.home) if market.home.is_writable else TemporaryDirectory() as scratch:
            _write_csv(connection, query, Path(scratch) / "table.csv")
            with (Path(scratch) / "table.csv").open("rb") as text:
                shutil.copyfileobj(text, sys.stdout.buffer)
        return notice
    with files.replacing(output) as partial:
        if suffix == ".csv":
            _write_csv(connection, query, partial)
        elif suffix == ".parquet":
            connection.sql(query).write_parquet(str(partial))
        else:
            with report.workbook.book(partial) as sheets:
                sheets.add(table, connection.sql(query).df(), plain=True)
                if notice:
                    sheets.add_notice(notice.strip())
    return notice
