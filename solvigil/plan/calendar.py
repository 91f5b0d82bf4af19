"""The quarters that a market has returns for. Who is due, late or awaited in each is worked out in SQL."""

from solvigil import UserError

Calendar = dict[int, bool]  # each quarter in which somebody filed, and whether it is full

# A quarter is full when at least half of those who filed in the year up to it filed for it.
CALENDAR = """
    with filed as (select distinct insurer, quarter from figures where value != 0)
    select periods.quarter, 2 * count(*) filter (filed.quarter = periods.quarter) >= count(distinct insurer) as is_full
    from (select distinct quarter from filed) as periods
    join filed on filed.quarter between periods.quarter - 4 and periods.quarter
    group by periods.quarter
    order by periods.quarter
"""


def default_quarter(calendar: Calendar, method: str) -> int:
    """The latest for which anybody filed. The papers count a missing return as zeros, so they need a full one."""
    if not calendar:
        raise UserError("Every return loaded is all zeros, so nobody has filed. Load returns with figures.")
    if method == "published":
        return max(quarter for quarter, is_full in calendar.items() if is_full)
    return max(calendar)


def previous_quarter(calendar: Calendar, as_of: int) -> int | None:
    """The quarter whose watchlist this one's follows."""
    return max((quarter for quarter in calendar if quarter < as_of), default=None)
