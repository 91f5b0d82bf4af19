with underwriting as (
    select *
    from {{ ref('int_underwriting') }}
    where premium > 0 and net_claims_incurred + expenses is not null
    qualify basis = min(basis) over (partition by insurer, quarter)
),

members as (
    select
        shares.*,
        underwriting.premium as base,
        underwriting.net_claims_incurred as claims,
        underwriting.expenses,
        row_number() over (partition by shares.quarter order by shares.premium desc) as position
    from {{ ref('int_market_shares') }} as shares
    inner join {{ ref('int_filings') }} as filings using (insurer, quarter)
    left join underwriting on shares.insurer = underwriting.insurer and filings.latest_return = underwriting.quarter
),

-- Decimal sums do not depend on the order of rows. A total is withheld when most of the market is missing from it.
totals as (
    select
        quarter,
        count(*) as writers,
        sum(premium::decimal(38, 4))::double as gross_premium,
        avg((basis = 'year to date')::int) > 0.5 as is_annualised,
        {{ percent('sum(claims::decimal(38, 4))::double', 'sum(base::decimal(38, 4))::double') }} as loss_ratio,
        {{ percent('sum((claims + expenses)::decimal(38, 4))::double', 'sum(base::decimal(38, 4))::double') }}
            as combined_ratio,
        sum((market_share ** 2)::decimal(38, 10))::double as herfindahl_index,
        sum(market_share::decimal(38, 10)) filter (where position <= 5)::double as top_five_share
    from members
    group by quarter
),

filings as (
    select
        filings.quarter,
        count(*) filter (where filings.is_filed)::int as filers,
        quantile_cont(capital.solvency_ratio, [0.25, 0.5, 0.75]) as solvency
    from {{ ref('int_filings') }} as filings
    left join {{ ref('capital') }} as capital using (insurer, quarter)
    group by filings.quarter
)

select
    filings.quarter,
    filings.filers,
    totals.gross_premium,
    totals.is_annualised,
    totals.loss_ratio,
    totals.combined_ratio,
    totals.herfindahl_index,
    totals.top_five_share,
    filings.solvency[1] as solvency_lower_quartile,
    filings.solvency[2] as solvency_median,
    filings.solvency[3] as solvency_upper_quartile
from filings
inner join {{ source('inputs', 'calendar') }} as calendar on filings.quarter = calendar.quarter and calendar.is_full
left join totals on filings.quarter = totals.quarter and totals.writers >= filings.filers / 3
