"""Whether a file's flows are year to date, for the quarter alone, or for whole years."""

from solvigil.home.database import Connection, literal
from solvigil.returns.items import IS_FLOW
from solvigil.returns.options import BASES, Question

NO_FLOWS = "balance"
_WORDS = {"ytd": "year to date", "period": "for each quarter alone", "year": "for whole years"}
_FLOWS = f"select * from versions where item in ({', '.join(literal(item) for item in IS_FLOW if IS_FLOW[item])})"


def resemblance(connection: Connection) -> str | None:
    """From Q1 to Q4 a running total grows about fourfold, and a quarter's own figure does not."""
    (growth,) = connection.execute(f"""
        with steps as (
            select
                ln(value / lag(value) over year) / ln((quarter % 4 + 1) / lag(quarter % 4 + 1) over year) as growth
            from (select distinct insurer, line, item, quarter, value from ({_FLOWS}))
            where value > 0 and item not like '%profit%'
            window year as (partition by insurer, line, item, quarter // 4 order by quarter)
        )
        select median(growth) from steps
    """).fetchall()[0]
    return None if growth is None else "ytd" if growth > 0.35 else "period"


def settle(connection: Connection, file: str, stated: str, written: set[str], habit: str) -> tuple[str, list[str]]:
    """The basis of the figures in `versions`, and any remark on it. `habit` is that of the home's last load."""
    returns, gaps, yearly_gaps, usual_quarter, last_quarter, year_ends = connection.execute(f"""
        with returns as (select distinct insurer, quarter from ({_FLOWS})),
        gaps as (select *, quarter - lag(quarter) over (partition by insurer order by quarter) as gap from returns)
        select count(*), count(gap), count(*) filter (gap >= 4), mode(quarter % 4 + 1), max(quarter % 4 + 1),
            count(*) filter (quarter % 4 = 3)
        from gaps
    """).fetchall()[0]
    if not returns:
        return NO_FLOWS, []
    spaced = yearly_gaps >= 0.9 * gaps
    only_year_ends = bool(gaps) and spaced and usual_quarter == 4
    if written == {"year"} or (only_year_ends and not stated):
        return "year", []
    looks = resemblance(connection)
    if stated:
        if stated == "period" and only_year_ends:
            looks = "year"
        if stated == "year" and spaced:
            looks = None
        if looks and looks != stated:
            return stated, [f"flows read as {_WORDS[stated]}, as stated, though they look {_WORDS[looks]}"]
        return stated, []
    if spaced and habit != "period" and (2 * year_ends > returns or (gaps and written == {"date"})):
        return habit if habit == "ytd" and year_ends == returns else "year", ["flows read as whole years"]
    if last_quarter == 1 and not gaps and habit != "year":
        return habit or "ytd", []
    hint = f"They look {_WORDS[looks]}: --basis {looks}." if looks else "Its periods are too few to tell."
    raise Question(
        f"{file} does not say whether its flows are year to date (--basis ytd), for each quarter alone "
        f"(--basis period) or for whole years (--basis year). {hint}",
        option="basis",
        choices=BASES,
    )
