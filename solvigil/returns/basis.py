"""Whether a file's flows are year to date, for the quarter alone, or for whole years."""

import numpy as np

from solvigil import UserError
from solvigil.home import database
from solvigil.home.database import Connection, literal
from solvigil.returns.items import IS_FLOW
from solvigil.returns.options import BASES, Question
from solvigil.returns.readers.batch import Batch

NO_FLOWS = "balance"
FLOW_ITEMS = ", ".join(literal(item) for item in IS_FLOW if IS_FLOW[item])
_WORDS = {"ytd": "year to date", "period": "single quarters", "year": "whole years"}
_LOOKS = {"ytd": "year to date", "period": "like single quarters", "year": "like whole years"}
_SAMPLE = 500  # insurers, which is plenty to show a file's habits


def describe(basis: str, doubt: str = "", has_whole_years: bool = False) -> str:
    text = f"flows read as {_WORDS[basis]}"
    if has_whole_years:
        text += ", and as a whole year where the period is a year"
    return f"{text}, though they look {_LOOKS[doubt]}" if doubt else text


def settle(connection: Connection, file: str, stated: str, batch: Batch, habit: str) -> tuple[str, str]:
    """The basis of the figures in `filed`, and any other that they resemble. `habit` is that of the last load."""
    database.insert(connection, "sample", "filed_as text", [(name,) for name in _sample(batch)])
    connection.execute(f"""
        create table flows as
        select filed_as, quarter, line, item, value, written from filed
        where item in ({FLOW_ITEMS}) and filed_as in (from sample)
    """)
    returns, gaps, yearly_gaps, usual_quarter, last_quarter, year_ends = connection.execute("""
        with returns as (select distinct filed_as, quarter from flows),
        gaps as (select *, quarter - lag(quarter) over (partition by filed_as order by quarter) as gap from returns)
        select count(*), count(gap), count(*) filter (gap >= 4), mode(quarter % 4 + 1), max(quarter % 4 + 1),
            count(*) filter (quarter % 4 = 3)
        from gaps
    """).fetchall()[0]
    written = batch.written
    if not returns:
        return NO_FLOWS, ""
    if stated == "period" and "half" in written:
        raise UserError(f"{file} has half years, whose flows cannot be split into quarters. Give them year to date.")
    is_spaced = yearly_gaps >= 0.9 * gaps
    only_year_ends = bool(gaps) and is_spaced and usual_quarter == 4
    if written == {"year"} or (only_year_ends and not stated):
        return "year", ""
    looks = _resemblance(connection)
    if stated:
        if is_spaced:
            looks = "year" if stated == "period" and only_year_ends else stated
        return stated, "" if looks == stated else looks
    if is_spaced and habit != "period" and (2 * year_ends > returns or (gaps and written <= {"date", "opening"})):
        return habit if habit == "ytd" and year_ends == returns else "year", ""
    if last_quarter == 1 and not gaps and habit != "year":
        return habit or "ytd", ""
    hint = f"They look {_LOOKS[looks]}: --basis {looks}." if looks else "Its periods are too few to tell."
    raise Question(
        f"{file} does not say whether its flows are year to date (--basis ytd), for each quarter alone "
        f"(--basis period) or for whole years (--basis year). {hint}",
        option="basis",
        choices=BASES,
    )


def _sample(batch: Batch) -> set[str]:
    """Some insurers that file flows, evenly spread through the file."""
    names: set[str] = set()
    for run in batch.runs:
        if IS_FLOW.get(run.item) and len(names) < _SAMPLE:
            filers = run.records.names.take(~np.isnan(run.values)).labels
            names.update(filers[:: len(filers) // _SAMPLE + 1])
    return names


def _resemblance(connection: Connection) -> str:
    """From Q1 to Q4 a running total grows about fourfold, and a quarter's own figure does not."""
    (growth,) = connection.execute("""
        with steps as (
            select
                ln(value / lag(value) over year) / nullif(ln((quarter % 4 + 1) / lag(quarter % 4 + 1) over year), 0)
                    as growth
            from flows
            where value > 0 and written != 'year' and item not like '%profit%'
            window year as (partition by filed_as, line, item, quarter // 4 order by quarter)
        )
        select median(growth) from steps
    """).fetchall()[0]
    if growth is None:
        return ""
    return "ytd" if growth > 0.35 else "period"
