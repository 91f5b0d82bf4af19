with ratios as (
    select
        this.insurer,
        this.quarter,
        this.line,
        this.basis,
        this.is_annualised,
        this.premium_item,
        {{ percent('this.net_claims_paid', 'this.premium') }} as claims_paid_ratio,
        {{ percent('this.net_claims_incurred', 'this.premium') }} as loss_ratio,
        {{ percent('this.underwriting_profit', 'this.premium') }} as underwriting_profit_ratio,
        {{ percent('this.expenses', 'this.premium') }} as expense_ratio,
        {{ percent('this.net_claims_incurred + this.expenses', 'this.premium') }} as combined_ratio,
        {{ percent('this.net_claims_paid', 'this.net_claims_incurred') }} as claims_payout_ratio,
        {{ percent('this.benefits', 'this.premium') }} as benefit_ratio,
        {{ percent('this.surrenders', 'this.premium') }} as surrender_ratio,
        {{ percent('this.premium - this.benefits - this.expenses', 'this.premium') }} as net_cash_flow_ratio,
        {{ percent('this.net_written_premium', 'this.gross_written_premium') }} as retention_ratio,
        {{ percent('this.gross_written_premium', 'earlier.gross_written_premium') }} - 100 as premium_growth,
        {{ percent('this.net_written_premium', 'earlier.net_written_premium') }} - 100 as change_in_net_premium,
        {{ percent(
            'this.net_claims_incurred + this.expenses - this.investment_income
            + earlier.net_claims_incurred + earlier.expenses - earlier.investment_income',
            'this.premium + earlier.premium'
        ) }} as two_year_operating_ratio
    from {{ ref('int_underwriting') }} as this
    left join {{ ref('int_underwriting') }} as earlier
        on this.insurer = earlier.insurer and this.quarter - 4 = earlier.quarter and this.basis = earlier.basis
)

select * from ratios
unpivot (raw_value for ratio in (columns(* exclude (insurer, quarter, line, basis, is_annualised, premium_item))))

union all by name

select
    shares.insurer,
    shares.quarter,
    run.line,
    shares.basis,
    shares.is_annualised,
    'market_share' as ratio,
    shares.market_share as raw_value
from {{ ref('int_market_shares') }} as shares
cross join {{ source('inputs', 'run') }} as run
where shares.is_filed and shares.market_share is not null
