with cells as (select * from {{ ref('triangles') }}),

valuations as (
    select
        insurer,
        quarter,
        min(accident_year) as oldest,
        case when count(incurred - paid) = count(*) then sum(incurred - paid order by line, accident_year) end
            as reserves,
        min(coalesce(incurred_source, paid_source)) as source
    from cells
    group by all
),

spans as (
    select
        insurer,
        line,
        min(quarter) as first_quarter,
        min(age) as youngest,
        count(paid) > 0 as has_paid,
        count(incurred) > 0 as has_incurred
    from cells
    group by all
),

accident_years as (
    select
        insurer,
        line,
        accident_year,
        max(quarter) as last_quarter,
        arg_max(coalesce(incurred - paid, 0), quarter) as last_reserve,
        arg_max(coalesce(incurred_source, paid_source), quarter) as source
    from cells
    group by all
),

-- An accident year may leave a triangle once it is settled, or once it is the oldest. Otherwise it is due each year.
due as (
    select
        accident_years.*,
        spans.has_paid,
        spans.has_incurred,
        unnest(range(
            greatest(
                spans.first_quarter, 4 * (accident_years.accident_year + spans.youngest - 1) + spans.first_quarter % 4
            ),
            accident_years.last_quarter + case when accident_years.last_reserve > 0 then 5 else 1 end,
            4
        ))::int as quarter
    from accident_years
    inner join spans using (insurer, line)
)

select
    due.insurer as filer,
    due.quarter,
    due.line,
    null::varchar as item,
    'triangle_gap' as rule,
    'the triangle lacks paid or incurred claims at this date for accident year '
    || string_agg(due.accident_year, ', ' order by due.accident_year) || '. Please send them.' as message,
    min(due.source) as source
from due
left join cells using (insurer, quarter, line, accident_year)
left join valuations using (insurer, quarter)
where
    (due.has_paid and cells.paid_source is null or due.has_incurred and cells.incurred_source is null)
    and (due.quarter <= due.last_quarter or due.accident_year >= valuations.oldest)
group by due.insurer, due.quarter, due.line

union all

select
    insurer as filer,
    quarter,
    line,
    'paid_' || accident_year as item,
    'paid_falls' as rule,
    'cumulative claims paid for accident year ' || accident_year || ' fall from '
    || {{ amount('lag(paid) over history') }} || ' to ' || {{ amount('paid') }}
    || '. Please confirm the recovery, or correct the figure.' as message,
    paid_source as source
from cells
window history as (partition by insurer, line, accident_year order by quarter)
qualify paid < lag(paid) over history and {{ differs('paid', 'lag(paid) over history', 'paid') }}

union all

-- The provision may hold handling costs or a discount, so only a large difference is queried.
select
    provisions.filer,
    provisions.quarter,
    provisions.line,
    provisions.item,
    'reserves_differ' as rule,
    'the net claims provision is ' || {{ amount('provisions.value') }} || ', but the triangles show reserves of '
    || {{ amount('valuations.reserves') }} || '. Please reconcile them.' as message,
    provisions.source || '; ' || valuations.source as source
from {{ ref('int_figures') }} as provisions
inner join valuations on provisions.filer = valuations.insurer and provisions.quarter = valuations.quarter
where
    provisions.item = 'net_claims_provision' and not provisions.is_empty
    and abs(provisions.value - valuations.reserves) > 0.05 * abs(provisions.value) + 1
