with run as (select * from {{ source('inputs', 'run') }}),

computed as (
    select ratios.* from {{ ref('int_line_ratios') }} as ratios inner join run on run.method = 'supervisory'
    union all by name
    select * from {{ ref('int_published_ratios') }}
    union all by name
    select * from {{ ref('int_company_ratios') }}
    union all by name
    select
        insurer,
        quarter,
        'total' as line,
        'solvency_ratio' as ratio,
        solvency_ratio as raw_value,
        case when is_proxy then 'proxy' else 'period end' end as basis
    from {{ ref('capital') }}
    where solvency_ratio is not null
),

-- "trailing twelve months" sorts before "year to date", so it is taken wherever it exists.
chosen as (
    select
        insurer,
        quarter,
        line,
        ratio,
        arg_min(raw_value, basis) as raw_value,
        min(basis) as basis
    from computed
    group by all
),

base as (select min(premium_item) as premium_item from {{ ref('int_underwriting') }})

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
    case
        when definitions.is_over_premium
            then case run.method when 'published' then 'gross_written_premium' else base.premium_item end
    end as premium_base
from chosen
inner join {{ ref('ratio_definitions') }} as definitions using (ratio)
cross join run
cross join base
where run.method = 'supervisory' or definitions.paper_role is not null
