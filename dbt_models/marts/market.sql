with run as (select * from {{ source('inputs', 'run') }}),

underwriting as (
    select *
    from {{ ref('int_underwriting') }}
    where not is_life and premium > 0 and net_claims_incurred + expenses is not null
    qualify is_annualised = bool_and(is_annualised) over (partition by insurer, quarter)
),

-- What each insurer really wrote: its latest twelve months or, until it has any, its year to date.
actual as (
    select
        flows.insurer,
        flows.quarter,
        coalesce(
            arg_max(flows.twelve_months, flows.quarter) over (
                partition by flows.insurer order by flows.quarter range 4 preceding
            ),
            flows.year_to_date,
            flows.single_quarter
        ) as premium
    from {{ ref('flows') }} as flows
    inner join run using (line)
    where flows.item = 'gross_written_premium'
),

members as (
    select
        shares.*,
        actual.premium as actual_premium,
        underwriting.premium as base,
        underwriting.net_claims_incurred as claims,
        underwriting.expenses,
        row_number() over (partition by shares.quarter, shares.sector order by shares.premium desc) as position
    from {{ ref('int_market_shares') }} as shares
    inner join {{ ref('int_filings') }} as filings using (insurer, quarter)
    left join underwriting on shares.insurer = underwriting.insurer and filings.latest_return = underwriting.quarter
    left join actual on shares.insurer = actual.insurer and filings.latest_return = actual.quarter
),

-- Decimal sums do not depend on the order of rows. A total is withheld when most of the market is missing from it.
totals as (
    select
        quarter,
        sector,
        count(*) as writers,
        sum(premium::decimal(38, 4))::double as gross_premium,
        avg(is_annualised::int) > 0.5 as is_annualised,
        sum(actual_premium::decimal(38, 4))::double as actual_premium,
        {{ percent('sum(claims::decimal(38, 4))::double', 'sum(base::decimal(38, 4))::double') }} as loss_ratio,
        {{ percent('sum((claims + expenses)::decimal(38, 4))::double', 'sum(base::decimal(38, 4))::double') }}
            as combined_ratio,
        sum((market_share ** 2)::decimal(38, 10))::double as herfindahl_index,
        sum(market_share::decimal(38, 10)) filter (where position <= 5)::double as top_five_share
    from members
    group by quarter, sector
),

ratios as (
    select * from {{ ref('capital') }}
    where solvency_ratio is not null
),

filings as (
    select
        filings.quarter,
        filings.sector,
        count(*) filter (where filings.is_filed)::int as filers,
        bool_or(filings.is_provisional) as is_provisional,
        quantile_cont(ratios.solvency_ratio, [0.25, 0.5, 0.75]) filter (
            where ratios.quarter = filings.quarter
            or run.method = 'supervisory' and filings.quarter - ratios.quarter <= 4
            and filings.returns_overdue = 0 and not filings.is_exited
        ) as solvency
    from {{ ref('int_filings') }} as filings
    asof left join ratios on filings.insurer = ratios.insurer and filings.quarter >= ratios.quarter
    cross join run
    group by filings.quarter, filings.sector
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
    filings.solvency[3] as solvency_upper_quartile,
    case when not totals.is_annualised then totals.actual_premium end as twelve_month_premium,
    filings.is_provisional,
    filings.sector
from filings
inner join {{ source('inputs', 'calendar') }} as calendar on filings.quarter = calendar.quarter
cross join run
left join totals
    on filings.quarter = totals.quarter and filings.sector = totals.sector and totals.writers >= filings.filers / 3
where run.method = 'supervisory' or calendar.is_full
