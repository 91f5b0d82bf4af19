with premiums as (
    select
        insurer,
        quarter,
        arg_min(gross_written_premium, is_annualised) as premium,
        arg_min(basis, is_annualised) as basis,
        bool_and(is_annualised) as is_annualised
    from {{ ref('int_underwriting') }}
    where gross_written_premium >= 0
    group by all
),

direct as (
    select distinct insurer from {{ ref('int_lineage') }}
    where not is_reinsurer
),

-- An insurer whose next return is awaited or not yet due counts at its latest. One that has missed a return does not.
members as (
    select
        filings.insurer,
        filings.quarter,
        filings.sector,
        filings.is_filed,
        premiums.premium,
        premiums.basis,
        premiums.is_annualised
    from {{ ref('int_filings') }} as filings
    inner join direct using (insurer)
    inner join premiums on filings.insurer = premiums.insurer and filings.latest_return = premiums.quarter
    inner join {{ source('inputs', 'calendar') }} as calendar on filings.quarter = calendar.quarter
    where
        filings.is_filed
        or filings.returns_overdue = 0 and not filings.is_exited and filings.quarter - filings.latest_return <= 4
)

select
    *,
    {{ percent('premium', 'sum(premium::decimal(38, 4)) over (partition by quarter, sector)::double') }} as market_share
from members
