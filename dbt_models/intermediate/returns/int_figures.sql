with figures as (
    select
        figures.*,
        businesses.sector,
        items.is_flow,
        items.is_core,
        items.kind,
        items.is_flow or coalesce(items.kind = 'fund', false) as is_in_revenue_account,
        (figures.quarter - coalesce(register.year_end_quarter, 3) + 3) % 4 + 1 as year_quarter
    from {{ ref('int_decided_figures') }} as figures
    inner join {{ ref('items') }} as items using (item)
    inner join {{ source('inputs', 'businesses') }} as businesses on figures.filer = businesses.insurer
    left join {{ ref('stg_register') }} as register using (filer)
),

-- Regulators print zeros for a statement that never arrived, and for a class that is not written.
statements as (
    select
        filer,
        quarter,
        line,
        is_in_revenue_account,
        bool_and(filed_value = 0 and decision is null) as is_all_zero,
        count(*) as items
    from figures
    group by all
),

filed as (
    select
        *,
        is_all_zero and (is_in_revenue_account or items > 1 or bool_and(is_all_zero) over (partition by filer, quarter))
            as is_empty
    from statements
)

select
    figures.*,
    filed.is_empty,
    case
        when not figures.is_flow or figures.basis = 'year' then 4
        when figures.basis = 'ytd' then figures.year_quarter
        else 1
    end as quarters_covered
from figures
inner join filed using (filer, quarter, line, is_in_revenue_account)
