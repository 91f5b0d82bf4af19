-- The clustering paper's rules, kept on purpose: figures as filed, and zero for whatever is missing or undefined.
with filed as (
    select
        figures.filer as insurer,
        figures.quarter,
        figures.line,
        {{ flow_columns('figures.filed_value') }}
    from {{ ref('int_figures') }} as figures
    inner join {{ source('inputs', 'run') }} as run on figures.line = run.line and run.method = 'published'
    anti join {{ ref('stg_register') }} as register on figures.filer = register.filer and register.is_reinsurer
    where figures.is_flow
    group by figures.filer, figures.quarter, figures.line
),

insurers as (select distinct insurer from filed),

periods as (
    select distinct
        quarter,
        line
    from filed
    where (
        select
            least(
                count(market.gross_written_premium), count(market.net_claims_paid),
                count(market.net_claims_incurred), count(market.underwriting_profit)
            ) > 0
        from filed as market
    )
),

filled as (
    select
        insurer,
        quarter,
        line,
        greatest(coalesce(filed.gross_written_premium, 0), 0) as premium,
        greatest(coalesce(filed.net_claims_paid, 0), 0) as paid,
        greatest(coalesce(filed.net_claims_incurred, 0), 0) as incurred,
        coalesce(filed.underwriting_profit, 0) as profit,
        greatest(premium - incurred - profit, 0) as expenses
    from insurers
    cross join periods
    left join filed using (insurer, quarter, line)
),

ratios as (
    select
        insurer,
        quarter,
        line,
        'as filed' as basis,
        false as is_annualised,
        'gross_written_premium' as premium_item,
        {{ percent('premium', 'sum(premium::decimal(38, 4)) over (partition by quarter)::double') }} as market_share,
        {{ percent('paid', 'premium') }} as claims_paid_ratio,
        {{ percent('incurred', 'premium') }} as loss_ratio,
        {{ percent('profit', 'premium') }} as underwriting_profit_ratio,
        {{ percent('expenses', 'premium') }} as expense_ratio,
        {{ percent('incurred + expenses', 'premium') }} as combined_ratio,
        {{ percent('paid', 'incurred') }} as claims_payout_ratio
    from filled
)

select * replace (coalesce(raw_value, 0) as raw_value) from ratios
unpivot include nulls (
    raw_value for ratio in (columns(* exclude (insurer, quarter, line, basis, is_annualised, premium_item)))
)
