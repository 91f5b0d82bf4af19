with run as (select * from {{ source('inputs', 'run') }}),

calendar as (
    select calendar.*
    from {{ source('inputs', 'calendar') }} as calendar
    inner join run on calendar.quarter <= run.as_of
),

returns as (
    select
        lineage.insurer,
        returns.quarter,
        bool_or(not returns.is_empty and run.line in ('total', returns.line)) as is_filed,
        bool_or(not returns.is_empty) as has_any_business,
        bool_or(returns.is_for_year) as is_for_year,
        coalesce(min(returns.source) filter (where returns.line = run.line), min(returns.source)) as source
    from {{ ref('int_returns') }} as returns
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    cross join run
    group by all
),

gaps as (
    select
        insurer,
        quarter,
        is_for_year,
        quarter - lag(quarter) over (partition by insurer order by quarter) as gap
    from returns
    where is_filed
),

habits as (
    select
        insurer,
        case when arg_max(is_for_year, quarter) then true else min(gap) >= 4 end as is_yearly
    from gaps
    group by insurer
),

-- An insurer with one return is taken to file as the market does. One that writes only other lines is left out.
insurers as (
    select
        returns.insurer,
        coalesce(
            any_value(habits.is_yearly), (select avg(others.is_yearly::int) > 0.5 from habits as others), false
        ) as is_yearly,
        coalesce(min(returns.quarter) filter (where returns.is_filed), min(returns.quarter)) as start
    from returns
    left join habits using (insurer)
    group by returns.insurer
    having bool_or(returns.is_filed) or not bool_or(returns.has_any_business)
),

spine as (
    select
        insurers.*,
        run.as_of,
        unnest(range(insurers.start, run.as_of + 1))::int as quarter
    from insurers
    cross join run
),

history as (
    select
        spine.*,
        returns.source,
        coalesce(returns.is_filed, false) as is_filed,
        max(spine.quarter) filter (where returns.is_filed) over so_far as latest_return,
        arg_max(returns.source, spine.quarter) over so_far as latest_source
    from spine
    left join returns using (insurer, quarter)
    window so_far as (partition by spine.insurer order by spine.quarter)
),

exits as (
    select distinct
        insurer,
        exited
    from {{ ref('int_lineage') }}
)

select
    history.insurer,
    history.quarter,
    history.is_yearly,
    history.is_filed,
    history.latest_return,
    history.latest_source as source,
    history.source is not null as is_listed,
    -- Nobody misses a period that the market as a whole lacks.
    not history.is_filed and history.quarter < coalesce(exits.exited, history.quarter + 1) and case
        when history.is_yearly
            then
                (history.quarter - coalesce(history.latest_return, history.start)) % 4 = 0
                and history.quarter - (
                    select max(earlier.quarter) from calendar as earlier
                    where earlier.quarter <= history.quarter
                ) < 4
        else coalesce(calendar.is_full or history.quarter = history.as_of, false)
    end as is_missed
from history
inner join exits using (insurer)
left join calendar using (quarter)
