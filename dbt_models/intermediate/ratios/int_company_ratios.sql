with statements as (
    select * from {{ ref('int_statements') }}
    where line = 'total'
),

year_ago as (
    select
        insurer,
        quarter + 4 as quarter,
        max(equity) as prior_equity,
        max(invested_assets) as prior_invested_assets
    from statements
    group by all
),

ratios as (
    select
        insurer,
        quarter,
        statements.line,
        statements.basis,
        statements.is_annualised,
        {{ percent('liquid_assets', 'total_assets') }} as liquid_assets_to_assets,
        {{ percent('premium_receivables', 'total_assets') }} as receivables_to_assets,
        {{ percent('net_profit', 'paid_capital') }} as return_on_paid_capital,
        {{ percent('reinsurance_payables', 'equity') }} as reinsurance_payables_to_equity,
        {{ percent('gross_written_premium', 'equity') }} as gross_premium_to_equity,
        {{ percent('net_written_premium', 'equity') }} as net_premium_to_equity,
        {{ percent('reinsurers_share_of_provisions', 'equity') }} as reinsurers_share_to_equity,
        {{ percent('cash', 'current_liabilities') }} as cash_ratio,
        {{ percent('net_profit', 'total_assets') }} as return_on_assets,
        {{ percent('underwriting_profit', 'gross_written_premium') }} as underwriting_margin,
        {{ percent('equity', 'total_payables') }} as equity_to_payables,
        {{ percent('equity', 'prior_equity') }} - 100 as change_in_equity,
        {{ percent('gross_claims_provision', 'equity') }} as gross_provision_to_equity,
        {{ percent('net_claims_provision', 'equity') }} as net_provision_to_equity,
        {{ percent('gross_claims_paid', 'gross_written_premium') }} as gross_claims_paid_ratio,
        {{ percent('operating_expenses', 'gross_written_premium') }} as operating_expense_ratio,
        {{ percent('total_liabilities', 'total_assets') }} as liabilities_to_assets,
        {{ percent('current_assets', 'current_liabilities') }} as current_ratio,
        {{ percent('tangible_assets', 'equity') }} as tangible_assets_to_equity,
        {{ percent('non_current_assets', 'case when equity > 0 then long_term_liabilities + equity end') }}
            as non_current_assets_to_funding,
        {{ percent('profit_before_tax', 'equity') }} as pre_tax_return_on_equity,
        {{ percent('net_profit', 'equity') }} as return_on_equity,
        {{ percent('investment_income', '(invested_assets + coalesce(prior_invested_assets, invested_assets)) / 2') }}
            as investment_yield,
        {{ percent('total_liabilities', 'liquid_assets') }} as liabilities_to_liquid_assets,
        {{ percent('premium_receivables', 'equity') }} as receivables_to_equity,
        {{ percent('total_assets - liquid_assets', 'equity') }} as illiquid_assets_to_equity,
        {{ percent('property', 'equity') }} as property_to_equity,
        {{ percent('related_party_investments', 'equity') }} as related_parties_to_equity,
        {{ percent('intangible_assets', 'equity') }} as intangibles_to_equity,
        {{ percent('unquoted_shares', 'equity') }} as unquoted_shares_to_equity,
        {{ percent('other_receivables', 'equity') }} as other_receivables_to_equity,
        {{ percent('other_assets', 'equity') }} as other_assets_to_equity,
        {{ percent('coalesce(equity, total_assets - total_liabilities)', 'total_assets') }} as equity_to_assets,
        {{ percent('equity', 'coalesce(total_liabilities, total_assets - equity)') }} as capital_to_liabilities,
        {{ percent('life_fund', 'opening_life_fund') }} - 100 as fund_growth,
        {{ percent('liquid_assets', 'technical_provisions') }} as liquid_assets_to_provisions
    from statements
    left join year_ago using (insurer, quarter)
)

select * from ratios
unpivot (raw_value for ratio in (columns(* exclude (insurer, quarter, line, basis, is_annualised))))
