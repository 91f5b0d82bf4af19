with flows as (
    select
        insurer,
        quarter,
        line,
        'trailing twelve months' as basis,
        false as is_annualised,
        {{ flow_columns('twelve_months') }}
    from {{ ref('flows') }}
    group by insurer, quarter, line

    union all

    -- Annualised, so that it can be set against balances.
    select
        insurer,
        quarter,
        line,
        'year to date' as basis,
        true as is_annualised,
        {{ flow_columns('coalesce(year_to_date * 4 / year_quarter, single_quarter * 4)') }}
    from {{ ref('flows') }}
    group by insurer, quarter, line
),

balances as (
    select
        insurer,
        quarter,
        line,
        {{ balance_columns('value') }}
    from {{ ref('int_insurer_figures') }}
    where not is_flow
    group by insurer, quarter, line
)

select
    insurer,
    quarter,
    line,
    coalesce(flows.basis, 'trailing twelve months') as basis,
    coalesce(flows.is_annualised, false) as is_annualised,
    flows.* exclude (insurer, quarter, line, basis, is_annualised) replace (
        coalesce(flows.net_written_premium, flows.gross_written_premium - flows.ceded_premium) as net_written_premium
    ),
    balances.* exclude (insurer, quarter, line)
from flows
full join balances using (insurer, quarter, line)
