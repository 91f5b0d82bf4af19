select
    filer,
    quarter,
    line,
    bool_and(is_empty) as is_empty,
    bool_or(basis = 'year') as is_for_year,
    max(year_quarter) filter (where is_flow and basis != 'year') as year_quarter,
    min(source) as source,
    {{ flow_columns('case when not is_empty then value end') }},
    {{ balance_columns('case when not is_empty then value end') }}
from {{ ref('int_figures') }}
group by filer, quarter, line
