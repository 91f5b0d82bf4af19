with statements as (
    select
        statements.*,
        businesses.sector,
        businesses.is_life,
        coalesce(statements.net_earned_premium, statements.net_written_premium) as net_premium
    from {{ ref('int_statements') }} as statements
    inner join {{ source('inputs', 'run') }} using (line)
    inner join {{ source('inputs', 'businesses') }} as businesses using (insurer)
),

-- What a sector reports is what most of its insurers give in their latest return.
latest as (
    select
        insurer,
        sector,
        quarter,
        count(gross_written_premium) > 0 as has_gross,
        count(net_premium) > 0 as has_net,
        count(operating_expenses) > 0 as has_expenses,
        count(net_commission) > 0 as has_commission
    from statements
    group by insurer, sector, quarter
    having has_gross or has_net
    qualify
        quarter = max(quarter) over (partition by insurer)
        and quarter >= max(quarter) over (partition by sector) - 4
),

market as (
    select
        sector,
        coalesce(avg(latest.has_net::int) >= 0.5, false) as reports_net,
        coalesce(avg(latest.has_expenses::int) >= 0.5, false) as reports_expenses,
        coalesce(avg(latest.has_commission::int) >= 0.5, false) as reports_commission
    from {{ source('inputs', 'businesses') }}
    left join latest using (insurer, sector)
    group by sector
),

-- Net claims over gross premium would flatter whoever cedes most, so gross is the base only for want of any net.
based as (
    select
        statements.*,
        market.* exclude (sector),
        case
            when statements.net_earned_premium is not null then 'net_earned_premium'
            when statements.net_written_premium is not null then 'net_written_premium'
            when
                not market.reports_net
                and count(statements.net_premium) over (
                    partition by statements.insurer order by statements.quarter range 4 preceding
                ) = 0
                then 'gross_written_premium'
        end as premium_item,
        case
            when premium_item = 'gross_written_premium' then statements.gross_written_premium
            else statements.net_premium
        end as premium
    from statements
    inner join market using (sector)
)

select
    insurer,
    quarter,
    line,
    basis,
    is_annualised,
    is_life,
    premium,
    premium_item,
    gross_written_premium,
    net_written_premium,
    net_claims_paid,
    net_claims_incurred,
    coalesce(benefits, net_claims_paid, net_claims_incurred) as benefits,
    surrenders,
    investment_income,
    case
        when not reports_expenses then premium - net_claims_incurred - underwriting_profit
        when reports_commission then operating_expenses + net_commission
        else operating_expenses
    end as expenses,
    case
        when not reports_expenses then 'net_claims_incurred underwriting_profit'
        when reports_commission then 'operating_expenses net_commission'
        else 'operating_expenses'
    end as expense_items,
    coalesce(underwriting_profit, premium - net_claims_incurred - expenses) as underwriting_profit
from based
