with run as (select * from {{ source('inputs', 'run') }}),

chosen as (
    select * from {{ ref('shipped_ratios') }}
    union all by name
    select * from {{ ref('own_ratios') }}
)

select
    chosen.insurer,
    chosen.quarter,
    {{ period('chosen.quarter') }} as period,
    chosen.line,
    chosen.ratio,
    case run.method
        when 'published' then least(chosen.raw_value, definitions.published_cap)
        else greatest(least(chosen.raw_value, definitions.cap), definitions.floor)
    end as value,
    chosen.raw_value,
    case when definitions.uses_flows or chosen.basis = 'proxy' then chosen.basis else 'period end' end as basis,
    case when definitions.is_over_premium then chosen.premium_item end as premium_base,
    chosen.is_annualised and (definitions.uses_flows or chosen.basis = 'proxy') as is_annualised
from chosen
inner join {{ every_ratio_definition() }} as definitions using (ratio)
cross join run
where run.method = 'supervisory' or definitions.paper_role is not null
