with statements as (
    -- Twelve months where the history allows, and otherwise the annualised year to date.
    select
        insurer,
        quarter,
        max(equity) as equity,
        max(total_assets) as total_assets,
        coalesce(max(total_liabilities), max(total_assets) - max(equity)) as liabilities,
        max(available_capital) as available_capital,
        max(required_capital) as required_capital,
        arg_min(net_earned_premium, is_annualised) as earned_premium,
        bool_and(is_annualised) filter (where net_earned_premium is not null) as is_premium_annualised,
        arg_min(net_claims_incurred, is_annualised) as claims,
        max(net_profit) filter (where not is_annualised) as twelve_month_profit
    from {{ ref('int_statements') }}
    where line = 'total'
    group by all
),

prior_years as (
    select
        this.insurer,
        this.quarter,
        earlier.quarter as year_end,
        earlier.twelve_months as earned_premium
    from {{ ref('flows') }} as this
    inner join {{ ref('flows') }} as earlier using (insurer, line, item)
    where
        this.line = 'total' and this.item = 'net_earned_premium'
        and earlier.quarter = this.quarter - this.year_quarter and earlier.twelve_months is not null
),

measured as (
    select
        statements.*,
        run.minimum,
        businesses.proxy_floor is not null
        and statements.available_capital is null and statements.required_capital is null as is_proxy,
        nullif(businesses.proxy_premium_share, 0) * coalesce(prior_years.earned_premium, statements.earned_premium)
            as premium_requirement,
        businesses.proxy_liability_share * statements.liabilities as liability_requirement,
        greatest(businesses.proxy_floor, premium_requirement, liability_requirement) as least_requirement,
        case when is_proxy then statements.equity else statements.available_capital end as available,
        case
            when not is_proxy then statements.required_capital
            when
                (businesses.proxy_premium_share = 0 or premium_requirement is not null)
                and (businesses.proxy_liability_share = 0 or liability_requirement is not null)
                then least_requirement
            -- Whatever the figure that is missing, an insurer under the rest of the requirement is short.
            when statements.equity < least_requirement * run.minimum / 100 then least_requirement
        end as required,
        prior_years.year_end
    from statements
    inner join {{ source('inputs', 'businesses') }} as businesses using (insurer)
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
    {{ percent('surplus', 'total_assets') }} as asset_headroom,
    twelve_month_profit,
    surplus >= 0 and surplus + twelve_month_profit < 0 as loss_exceeds_surplus,
    case
        when not is_proxy or premium_requirement is null then null
        when year_end is not null then 'the prior year'
        when is_premium_annualised then 'the year to date, annualised'
        else 'the last twelve months'
    end as proxy_premium,
    case when proxy_premium is not null then coalesce(year_end, quarter) end as proxy_quarter,
    coalesce(is_proxy and year_end is null and is_premium_annualised, false) as is_annualised
from measured
where coalesce(equity, available, required) is not null
