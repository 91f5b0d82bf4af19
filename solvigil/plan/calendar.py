"""The quarters that a market has returns for. Who is due, late or awaited in each is worked out in SQL."""

from solvigil import UserError
from solvigil.returns.items import TRIANGLE_ITEM
from solvigil.returns.sectors import IS_GENERAL

Calendar = dict[int, bool]  # each quarter in which somebody filed, and whether it is full

# A quarter is full when at least half of the general insurers who filed in the year up to it filed for it.
# Triangles are no return.
CALENDAR = f"""
    with given as (
        select insurer, quarter, not bool_and(regexp_full_match(item, '{TRIANGLE_ITEM}')) as is_return
        from (select distinct insurer, quarter, item from figures where value != 0) group by all
    )
    select periods.quarter,
        2 * count(*) filter (given.quarter = periods.quarter) >= greatest(count(distinct insurer), 1)
    from (select distinct quarter from given) as periods
    left join (from given where is_return and {IS_GENERAL}) as given
        on given.quarter between periods.quarter - 4 and periods.quarter
    group by periods.quarter
    order by periods.quarter
"""


def default_quarter(calendar: Calendar, method: str) -> int:
    """The latest for which anybody filed. The papers count a missing return as zeros, so they need a full one."""
    if not calendar:
        raise UserError("Every return loaded is all zeros, so nobody has filed. Load returns with figures.")
    if method == "published":
        if not any(calendar.values()):
            raise UserError("The papers' methods need returns of general business, and this home has none. Load some.")
        return max(quarter for quarter, is_full in calendar.items() if is_full)
    return max(calendar)


def previous_quarter(calendar: Calendar, as_of: int) -> int | None:
    """The quarter whose watchlist this one's follows."""
    return max((quarter for quarter in calendar if quarter < as_of), default=None)
