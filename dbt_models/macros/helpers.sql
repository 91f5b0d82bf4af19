{# A ratio over nothing, or over a negative base, is undefined. #}
{% macro percent(part, whole) -%}
    (case when ({{ whole }}) > 0 then 100 * ({{ part }}) / ({{ whole }}) end)
{%- endmacro %}

{% macro period(quarter) -%}
    ((({{ quarter }}) // 4) || 'Q' || (({{ quarter }}) % 4 + 1))
{%- endmacro %}

{% macro amount(value) -%}
    format('{:,.0f}', {{ value }})
{%- endmacro %}

{% macro words(item) -%}
    replace({{ item }}, '_', ' ')
{%- endmacro %}

{# Returns are rounded, so small differences are no fault. #}
{% macro differs(one, other, size) -%}
    (abs(({{ one }}) - ({{ other }})) > 0.005 * abs({{ size }}) + 1)
{%- endmacro %}

{% macro flow_columns(value) -%}
    {%- for item in [
        'gross_written_premium', 'gross_direct_premium', 'inward_reinsurance_premium', 'ceded_premium',
        'net_written_premium', 'net_earned_premium', 'gross_claims_paid', 'net_claims_paid', 'gross_claims_incurred',
        'net_claims_incurred', 'net_commission', 'operating_expenses', 'underwriting_profit', 'investment_income',
        'profit_before_tax', 'net_profit', 'prior_year_development', 'benefits', 'surrenders', 'other_fund_movements',
        'booked_investment_income'
    ] -%}
        max(case when item = '{{ item }}' then {{ value }} end) as {{ item }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}

{% macro balance_columns(value) -%}
    {%- for item in [
        'total_assets', 'total_liabilities', 'equity', 'paid_capital', 'cash', 'liquid_assets', 'current_assets',
        'non_current_assets', 'current_liabilities', 'long_term_liabilities', 'tangible_assets', 'premium_receivables',
        'reinsurance_payables', 'total_payables', 'technical_provisions', 'gross_claims_provision',
        'net_claims_provision', 'reinsurers_share_of_provisions', 'available_capital', 'required_capital',
        'invested_assets', 'property', 'quoted_shares', 'unquoted_shares', 'government_bonds',
        'related_party_investments', 'intangible_assets', 'other_receivables', 'other_assets', 'opening_life_fund',
        'life_fund'
    ] -%}
        max(case when item = '{{ item }}' then {{ value }} end) as {{ item }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
