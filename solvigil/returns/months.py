"""Returns dated inside a quarter. Monthly ones roll up to quarters, and the rest close an insurer's own year."""

import numpy as np

from solvigil import UserError
from solvigil.home import database
from solvigil.home.database import Connection
from solvigil.returns.basis import FLOW_ITEMS
from solvigil.returns.options import BASES, Question
from solvigil.returns.readers.batch import Batch
from solvigil.returns.readers.dating import MONTHS
from solvigil.returns.register import Register


def roll_up(connection: Connection, batch: Batch, basis: str, register: Register, year_end: int) -> bool:
    """Create the view `quarterly` from `dated`. Returns whether any return was monthly."""
    is_inside = any(
        np.any(records.written.where(lambda written: written in ("date", "opening")) & (records.months % 3 != 2))
        for records in batch.records
    )
    if not is_inside or not _find_monthly(connection, basis, register, year_end):
        connection.execute("create view quarterly as select * exclude (month) from dated")
        return False
    is_summed = f"item in ({FLOW_ITEMS})" if basis == "period" else "false"
    has_flows = connection.execute(f"select count(*) from dated where item in ({FLOW_ITEMS})").fetchall()[0][0]
    if has_flows and not basis:
        raise Question(
            "The returns are monthly. Say whether their flows are year to date (--basis ytd) or for each month alone "
            "(--basis period).",
            option="basis",
            choices=BASES[:2],
        )
    connection.execute(f"""
        create table months as
        select dated.*, month + (closing + 3 - month % 3) % 3 as last_month, {is_summed} as is_summed
        from dated join monthly using (filed_as) where written in ('date', 'opening');

        create table quarterly as
        select * exclude (month) from dated
        where filed_as not in (select filed_as from monthly) or written not in ('date', 'opening')
        union all by name
        select * exclude (month, last_month, is_summed) from months where month = last_month and not is_summed
        union all by name
        select filed_as, (last_month // 3)::int as quarter, line, item, rank, 'quarter' as written,
            sum(value order by month) as value, bool_and(is_nil) as is_nil,
            string_agg(source, '+' order by month) as source
        from (select distinct on (filed_as, month, line, item, rank) * from months where is_summed order by source)
        group by filed_as, last_month, line, item, rank
        having count(distinct month) = 3
    """)
    _refuse_two_values(connection)
    short = connection.execute("""
        select distinct filed_as || ' ' || (last_month // 12) || 'Q' || (last_month % 12 // 3 + 1) from months
        group by filed_as, last_month, line, item, is_summed
        having max(month) < last_month or is_summed and count(distinct month) < 3 order by all
    """).fetchall()
    batch.note("monthly returns rolled up to quarters")
    batch.list_under("left out, as months of the quarter are missing", [label for (label,) in short])
    batch.totals.clear()  # they are of single months
    return True


def _find_monthly(connection: Connection, basis: str, register: Register, year_end: int) -> bool:
    """Create `monthly`: those who file by the month, and which month of a quarter closes theirs."""
    filers = connection.execute("""
        with returns as (
            select filed_as, month, min(source) as source, bool_or(written = 'opening') as is_opening,
                month - lag(month) over (partition by filed_as order by month) as gap
            from dated where written in ('date', 'opening') group by filed_as, month
        )
        select filed_as, min(gap), max(month), bool_and(is_opening), max(source) from returns group by all order by all
    """).fetchall()
    gaps = [gap for _, gap, *_ in filers if gap]
    is_monthly_file = min(gaps, default=3) < 3
    is_yearly_file = basis == "year" or min(gaps, default=0) >= 12
    monthly = []
    for name, gap, month, is_opening, source in filers:
        closing = ((register.year_end(name) or year_end or 12) - 1) % 3
        if (gap or 3) < 3 or (not gap and is_monthly_file):
            monthly.append((name, closing))
        elif not gap and month % 3 not in (2, closing) and not (is_opening or is_yearly_file):
            if register.year_end(name) or year_end:
                monthly.append((name, closing))
                continue
            raise Question(
                f"{source}: {name}'s return is for {month // 12}-{month % 12 + 1:02}, which does not end a quarter. "
                "If its year ends in such a month, give it with --year-end or in the register. If the return is "
                "monthly, load it in one file with the quarter's other months.",
                option="year_end",
                choices=MONTHS,
            )
    database.insert(connection, "monthly", "filed_as text, closing int", monthly)
    return bool(monthly)


def _refuse_two_values(connection: Connection) -> None:
    clash = connection.execute("""
        select min(source), max(source) from months where is_summed
        group by filed_as, month, line, item, rank having min(value) < max(value) order by all limit 1
    """).fetchone()
    if clash:
        raise UserError(f"{clash[0]} and {clash[1]} give two values for one month's figure. Keep one.")
