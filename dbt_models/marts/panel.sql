with wide as (
    pivot (
        select
            insurer,
            quarter,
            ratio,
            value
        from {{ ref('ratios') }}
        where
            ratio != 'solvency_ratio'
            and ratio in (select shipped.ratio from {{ ref('ratio_definitions') }} as shipped)
    ) on ratio using first(value)
    group by insurer, quarter
),

premiums as (
    select
        flows.insurer,
        flows.quarter,
        arg_min(coalesce(flows.year_to_date, flows.twelve_months, flows.single_quarter), items.volume_rank) as premium
    from {{ ref('flows') }} as flows
    inner join {{ source('inputs', 'run') }} using (line)
    inner join {{ ref('items') }} as items using (item)
    where items.volume_rank is not null
    group by all
)

select *  -- noqa: RF02
from wide
full join {{ ref('capital') }} using (insurer, quarter)
full join premiums using (insurer, quarter)
