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
        ratio,
        raw_value,
        'trailing twelve months' as basis,
        false as is_annualised
    from {{ ref('reserve_development') }}
    unpivot (raw_value for ratio in (
        one_year_development_to_equity, two_year_development_to_equity, reserve_deficiency_to_equity,
        development_to_reserves, reserves_to_premium
    ))
    union all by name
    select
        insurer,
        quarter,
        'total' as line,
        'solvency_ratio' as ratio,
        solvency_ratio as raw_value,
        case when is_proxy then 'proxy' else 'period end' end as basis,
        is_annualised
    from {{ ref('capital') }}
    where solvency_ratio is not null
),

suitable as (
    select computed.*
    from computed
    inner join {{ ref('ratio_definitions') }} as definitions using (ratio)
    inner join {{ source('inputs', 'businesses') }} as businesses using (insurer)
    where definitions.is_for is null or (definitions.is_for = 'life') = businesses.is_life
)

-- Twelve months wherever they exist.
select
    insurer,
    quarter,
    line,
    ratio,
    arg_min(raw_value, is_annualised) as raw_value,
    arg_min(basis, is_annualised) as basis,
    arg_min(premium_item, is_annualised) as premium_item,
    bool_and(is_annualised) as is_annualised
from suitable
group by all
