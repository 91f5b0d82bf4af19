with statements as (
    select statements.*
    from {{ ref('int_statements') }} as statements
    inner join {{ source('inputs', 'run') }} using (line)
),

-- The whole market takes one base, by what most insurers report in their latest return.
latest as (
    select
        insurer,
        quarter,
        count(gross_written_premium) > 0 as has_gross,
        count(net_earned_premium) > 0 as has_earned,
        count(operating_expenses) > 0 as has_expenses,
        count(net_commission) > 0 as has_commission
    from statements
    group by insurer, quarter
    having has_gross or has_earned
    qualify quarter = max(quarter) over (partition by insurer) and quarter >= max(quarter) over () - 4
),

market as (
    select
        coalesce(avg(has_earned::int) >= 0.5, false) as reports_earned,
        coalesce(avg(has_expenses::int) >= 0.5, false) as reports_expenses,
        coalesce(avg(has_commission::int) >= 0.5, false) as reports_commission
    from latest
),

based as (
    select
        statements.*,
        market.*,
        case when market.reports_earned then statements.net_earned_premium else statements.gross_written_premium end
            as premium
    from statements
    cross join market
)

select
    insurer,
    quarter,
    line,
    basis,
    premium,
    gross_written_premium,
    net_written_premium,
    net_claims_paid,
    net_claims_incurred,
    investment_income,
    case when reports_earned then 'net_earned_premium' else 'gross_written_premium' end as premium_item,
    case
        when not reports_expenses then premium - net_claims_incurred - underwriting_profit
        when reports_commission then operating_expenses + net_commission
        else operating_expenses
    end as expenses,
    coalesce(underwriting_profit, premium - net_claims_incurred - expenses) as underwriting_profit
from based
