select
    filer,
    quarter,
    line,
    any_value(sector) as sector,
    bool_and(is_empty) as is_empty,
    bool_or(basis = 'year') as is_for_year,
    max(year_quarter) filter (where is_flow and basis != 'year') as year_quarter,
    min(source) as source,
    {{ flow_columns('case when not is_empty then value end') }},
    {{ balance_columns('case when not is_empty then value end') }}
from {{ ref('int_figures') }}
group by filer, quarter, line

union all by name

-- Triangles stand in for returns only where a filer has no others, or they would hide a missing balance sheet.
select
    cells.filer,
    cells.quarter,
    cells.line,
    false as is_empty,
    true as is_for_year,
    min(cells.source) as source
from {{ ref('int_decided_figures') }} as cells
anti join {{ ref('int_figures') }} as figures on cells.filer = figures.filer
inner join {{ source('inputs', 'run') }} as run on run.method = 'supervisory'
where cells.accident_year is not null
group by all
