with premiums as (
    select
        insurer,
        quarter,
        arg_min(gross_written_premium, basis) as premium,
        min(basis) as basis
    from {{ ref('int_underwriting') }}
    where gross_written_premium >= 0
    group by all
),

direct as (
    select distinct insurer from {{ ref('int_lineage') }}
    where not is_reinsurer
),

-- An insurer whose next return is not yet due counts at its latest. One that has missed a return does not.
members as (
    select
        filings.insurer,
        filings.quarter,
        filings.is_filed,
        premiums.premium,
        premiums.basis
    from {{ ref('int_filings') }} as filings
    inner join direct using (insurer)
    inner join premiums on filings.insurer = premiums.insurer and filings.latest_return = premiums.quarter
    inner join {{ source('inputs', 'calendar') }} as calendar on filings.quarter = calendar.quarter
    where
        filings.is_filed
        or filings.quarter - filings.latest_return < 4 and (filings.is_yearly or not calendar.is_full)
)

select
    *,
    {{ percent('premium', 'sum(premium::decimal(38, 4)) over (partition by quarter)::double') }} as market_share
from members
