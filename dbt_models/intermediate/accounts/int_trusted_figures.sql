with run as (select * from {{ source('inputs', 'run') }}),

quarantine as (
    select distinct
        filer,
        quarter,
        line,
        item
    from {{ ref('int_findings') }}
    where is_quarantined
),

whole_returns as (
    select * from quarantine
    where item is null
),

figures as (
    select
        figures.filer,
        figures.quarter,
        figures.line,
        figures.item,
        figures.is_flow,
        figures.basis,
        figures.year_quarter,
        case
            when run.method = 'published' then figures.filed_value
            when figures.decision is not null or coalesce(one.filer, whole.filer) is null then figures.value
        end as value
    from {{ ref('int_figures') }} as figures
    left join quarantine as one using (filer, quarter, line, item)
    left join whole_returns as whole using (filer, quarter, line)
    cross join run
    where not figures.is_empty
),

-- Where a return gives classes and no company total, the total is their sum. One unknown class leaves it unknown.
without_total as (
    select
        figures.filer,
        figures.quarter,
        count(distinct figures.line) filter (where figures.is_flow) as classes
    from figures
    cross join run
    group by all
    having
        not bool_or(figures.is_flow and figures.line = 'total')
        and bool_or('total' in (figures.line, run.line))
)

select figures.*
from figures
inner join run on figures.line in (run.line, 'total')

union all

select
    figures.filer,
    figures.quarter,
    'total' as line,
    figures.item,
    figures.is_flow,
    min(figures.basis) as basis,
    figures.year_quarter,
    case
        when count(figures.value) = max(without_total.classes) and min(figures.basis) = max(figures.basis)
            then sum(figures.value order by figures.line)
    end as value
from figures
inner join without_total using (filer, quarter)
where figures.is_flow
group by all
