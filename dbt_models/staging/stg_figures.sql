{{ config(materialized='view') }}

-- Later periods end here, so nothing downstream can look ahead.
select
    figures.insurer as filer,
    figures.quarter,
    figures.line,
    figures.item,
    -- A triangle's cell is a figure like any other, whose item ends in its accident year: paid_2019.
    try_cast(figures.item[-4:] as int) as accident_year,
    case when accident_year is not null then figures.item[:-6] end as measure,
    figures.value as filed_value,
    figures.is_nil,
    figures.basis,
    figures.source
from {{ source('inputs', 'figures') }} as figures
where figures.quarter <= (select run.as_of from {{ source('inputs', 'run') }} as run)
