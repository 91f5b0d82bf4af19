with statements as (
    -- Twelve months where the history allows, and otherwise the annualised year to date.
    select
        insurer,
        quarter,
        max(equity) as equity,
        max(total_assets) as total_assets,
        max(available_capital) as available_capital,
        max(required_capital) as required_capital,
        arg_min(net_earned_premium, basis) as earned_premium,
        arg_min(net_claims_incurred, basis) as claims
    from {{ ref('int_statements') }}
    where line = 'total'
    group by all
),

prior_years as (
    select
        this.insurer,
        this.quarter,
        earlier.twelve_months as earned_premium
    from {{ ref('flows') }} as this
    inner join {{ ref('flows') }} as earlier using (insurer, line, item)
    where
        this.line = 'total' and this.item = 'net_earned_premium'
        and earlier.quarter = this.quarter - this.year_quarter
),

measured as (
    select
        statements.*,
        run.minimum,
        run.proxy_floor is not null and statements.available_capital is null and statements.required_capital is null
            as is_proxy,
        run.proxy_share * coalesce(prior_years.earned_premium, statements.earned_premium) as premium_requirement,
        case when is_proxy then statements.equity else statements.available_capital end as available,
        case
            when not is_proxy then statements.required_capital
            when premium_requirement is not null then greatest(run.proxy_floor, premium_requirement)
        end as required
    from statements
    left join prior_years using (insurer, quarter)
    cross join {{ source('inputs', 'run') }} as run
)

select
    insurer,
    quarter,
    equity,
    available as available_capital,
    required as required_capital,
    {{ percent('available', 'required') }} as solvency_ratio,
    is_proxy,
    case when required > 0 then available - required * minimum / 100 end as surplus,
    {{ percent('surplus', 'claims') }} as claims_headroom,
    {{ percent('surplus', 'total_assets') }} as asset_headroom
from measured
where coalesce(equity, available, required) is not null
