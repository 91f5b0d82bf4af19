with run as (select * from {{ source('inputs', 'run') }}),

returns as (
    select
        lineage.insurer,
        lineage.sector,
        returns.quarter,
        bool_or(not returns.is_empty and run.line in ('total', returns.line)) as is_filed,
        bool_or(not returns.is_empty) as has_any_business,
        bool_or(returns.is_for_year) as is_for_year,
        coalesce(max(returns.year_quarter), 4) as year_quarter,
        any_value(lineage.exited) as exited,
        coalesce(min(returns.source) filter (where returns.line = run.line), min(returns.source)) as source
    from {{ ref('int_returns') }} as returns
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    cross join run
    group by all
),

gaps as (
    select
        *,
        quarter - lag(quarter) over (partition by insurer order by quarter) as gap
    from returns
    where is_filed
),

-- From the last three gaps, so that one missed return changes nothing and a lasting change is followed. Rare returns
-- that do not close the insurer's year or half-year are those of a quarterly filer that misses many.
frequencies as (
    select
        insurer,
        quarter,
        case
            when is_for_year and coalesce(max(gap) over recent, 4) >= 4 then 4
            when year_quarter = 4 and min(gap) over recent >= 4 then 4
            when year_quarter % 2 = 0 and bool_and(gap % 2 = 0) over recent then 2
            when gap is not null then 1
        end as quarters_apart
    from gaps
    window recent as (partition by insurer order by quarter rows 2 preceding)
),

-- An insurer that writes only other lines is left out.
insurers as (
    select
        insurer,
        any_value(sector) as sector,
        any_value(exited) as exited,
        coalesce(min(quarter) filter (where is_filed), min(quarter)) as start
    from returns
    group by insurer
    having bool_or(is_filed) or not bool_or(has_any_business)
),

spine as (
    select
        insurers.*,
        unnest(range(insurers.start, run.as_of + 1))::int as quarter
    from insurers
    cross join run
),

history as (
    select
        spine.*,
        returns.source is not null as is_listed,
        coalesce(returns.is_filed, false) as is_filed,
        coalesce(spine.quarter >= spine.exited, false) as is_exited,
        max(frequencies.quarter) over so_far as latest_return,
        arg_max(frequencies.quarters_apart, spine.quarter) over so_far as own_quarters_apart,
        arg_max(returns.source, spine.quarter) over so_far as source,
        arg_max(returns.source, frequencies.quarter) over so_far as return_source
    from spine
    left join returns using (insurer, quarter)
    left join frequencies using (insurer, quarter)
    window so_far as (partition by spine.insurer order by spine.quarter)
),

-- An insurer with one return is taken to file as its sector does, or else the market.
paced as (
    select
        history.*,
        history.quarter - calendar.quarter as quarters_since_any_return,
        history.quarter - coalesce(history.latest_return, history.start) as quarters_waited,
        coalesce(
            history.own_quarters_apart,
            quantile_disc(history.own_quarters_apart, 0.5) over (partition by history.quarter, history.sector),
            quantile_disc(history.own_quarters_apart, 0.5) over (partition by history.quarter)
        ) as quarters_apart
    from history
    asof left join {{ source('inputs', 'calendar') }} as calendar on history.quarter >= calendar.quarter
),

-- Nobody owes a return for a quarter, or a year, that the market as a whole lacks.
owed as (
    select
        *,
        not is_filed and not is_exited and quarters_waited % coalesce(quarters_apart, 4) = 0
        and coalesce(quarters_since_any_return < coalesce(quarters_apart, 4), false) as is_owed,
        quarters_waited >= 4 + case when latest_return is null then 0 else coalesce(quarters_apart, 4) end
            as is_a_year_past_due
    from paced
),

-- A handful of insurers is no yardstick, unless it is the whole market.
sized as (
    select
        *,
        count(*) filter (where not is_exited and not is_a_year_past_due) over (partition by quarter, sector) < 10
        and count(distinct sector) over (partition by quarter) > 1 as is_small_sector,
        is_filed::int - (is_owed and not is_a_year_past_due and latest_return is not null)::int as filed_less_owed
    from owed
),

-- Fewer have filed than still owe a return. The long silent are not waited for.
judged as (
    select
        *,
        case
            when is_small_sector then sum(filed_less_owed) over (partition by quarter)
            else sum(filed_less_owed) over (partition by quarter, sector)
        end < 0 as is_provisional
    from sized
),

-- A return that was awaited is overdue once a later quarter has come, if the insurer's own record says it was due.
counted as (
    select
        *,
        is_owed and not is_provisional as is_missed,
        is_owed and is_provisional as is_awaited,
        count(*) filter (where is_owed and not is_provisional) over since_return
        + count(*) filter (where is_owed and is_provisional and own_quarters_apart is not null) over (
            partition by insurer, latest_return order by quarter rows between unbounded preceding and 1 preceding
        ) as returns_overdue
    from judged
    window since_return as (partition by insurer, latest_return order by quarter)
)

select
    insurer,
    quarter,
    coalesce(quarters_apart, 1) as quarters_apart,
    is_filed,
    is_listed,
    is_missed,
    is_awaited,
    is_provisional,
    is_exited,
    latest_return,
    returns_overdue::int as returns_overdue,
    returns_overdue > 0 and is_a_year_past_due and not is_exited as is_silent,
    source,
    return_source,
    sector,
    is_small_sector
from counted
