with run as (select * from {{ source('inputs', 'run') }}),

computed as not materialized (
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

suitable as not materialized (
    select computed.*
    from computed
    inner join {{ ref('ratio_definitions') }} as definitions using (ratio)
    inner join {{ source('inputs', 'businesses') }} as businesses using (insurer)
    where definitions.is_for is null or (definitions.is_for = 'life') = businesses.is_life
),

twelve_months as not materialized (
    select * from suitable
    where is_annualised is not true
)

-- An annualised ratio stands in only where there are no twelve months.
select * from twelve_months
union all
select suitable.* from suitable
anti join twelve_months using (insurer, quarter, line, ratio)
where suitable.is_annualised
