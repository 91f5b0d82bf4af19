with filed as (
    select
        insurer,
        quarter,
        line,
        item,
        basis,
        year_quarter,
        value,
        quarter - year_quarter as last_year_end
    from {{ ref('int_insurer_figures') }}
    where is_flow and value is not null
),

-- A running total restarts at each year end. Quarters filed alone add on to the latest one, if none is missing.
running as (
    select
        *,
        coalesce(max(year_quarter) filter (where basis = 'ytd') over year, 0) as base_quarter,
        coalesce(arg_max(value, quarter) filter (where basis = 'ytd') over year, 0) as base,
        list(value) over year as filed_so_far,
        list(year_quarter) over year as quarters_so_far
    from filed
    where
        insurer in (
            select other.insurer from filed as other
            where other.basis = 'period'
        )
    window year as (partition by insurer, line, item, last_year_end order by quarter)
),

accumulated as (
    select
        filed.*,
        case
            when filed.basis = 'ytd' or filed.basis = 'year' and filed.year_quarter = 4 then filed.value
            when
                filed.basis = 'period'
                and running.quarters_so_far[running.base_quarter - filed.year_quarter] = running.base_quarter + 1
                then running.base + list_sum(running.filed_so_far[running.base_quarter - filed.year_quarter:])
        end as year_to_date
    from filed
    left join running using (insurer, quarter, line, item)
),

single as (
    select
        *,
        case
            when basis = 'period' then value
            when year_quarter = 1 then year_to_date
            when lag(quarter) over history = quarter - 1 then year_to_date - lag(year_to_date) over history
        end as single_quarter
    from accumulated
    window history as (partition by insurer, line, item order by quarter)
),

rolled as (
    select
        *,
        case
            when lag(quarter, 3) over history = quarter - 3
                then
                    single_quarter + lag(single_quarter, 1) over history + lag(single_quarter, 2) over history
                    + lag(single_quarter, 3) over history
        end as four_quarters
    from single
    window history as (partition by insurer, line, item order by quarter)
)

select
    rolled.insurer,
    rolled.quarter,
    rolled.line,
    rolled.item,
    rolled.year_quarter::int as year_quarter,
    rolled.single_quarter,
    rolled.year_to_date,
    case
        when rolled.basis = 'year' then rolled.value
        when rolled.year_quarter = 4 then rolled.year_to_date
        -- This form needs only three returns, so it bridges a gap.
        else coalesce(rolled.year_to_date + last_year.year_to_date - year_ago.year_to_date, rolled.four_quarters)
    end as twelve_months
from rolled
left join accumulated as last_year
    on
        rolled.insurer = last_year.insurer and rolled.line = last_year.line and rolled.item = last_year.item
        and rolled.last_year_end = last_year.quarter
left join accumulated as year_ago
    on
        rolled.insurer = year_ago.insurer and rolled.line = year_ago.line and rolled.item = year_ago.item
        and rolled.quarter - 4 = year_ago.quarter
