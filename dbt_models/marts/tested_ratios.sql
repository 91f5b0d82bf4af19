{{ config(materialized='view') }}

with businesses as (select * from {{ source('inputs', 'businesses') }}),

reported as (
    select distinct
        businesses.sector,
        ratios.ratio
    from {{ ref('ratios') }} as ratios
    inner join {{ every_ratio_definition() }} as definitions using (ratio)
    inner join businesses using (insurer)
    where definitions.is_over_equity
),

-- A ratio over vanished equity has no value. It still has a row, or an older and better one would stand in for it.
ratios as (
    select * from {{ ref('ratios') }}

    union all by name

    select
        capital.insurer,
        capital.quarter,
        'total' as line,
        reported.ratio,
        'period end' as basis,
        false as is_annualised
    from {{ ref('capital') }} as capital
    inner join businesses using (insurer)
    inner join reported using (sector)
    where capital.equity <= 0
)

select
    ratios.*,
    tests.low as test_low,
    tests.high as test_high,
    case
        when tests.ratio is not null then coalesce(ratios.raw_value not between tests.low and tests.high, true)
    end as fails_test
from ratios
left join {{ source('inputs', 'absolute_tests') }} as tests
    on ratios.ratio = tests.ratio and (isfinite(tests.low) or isfinite(tests.high))
