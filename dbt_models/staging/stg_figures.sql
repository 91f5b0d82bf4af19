{{ config(materialized='view') }}

-- Later periods end here, so nothing downstream can look ahead.
select
    figures.insurer as filer,
    figures.quarter,
    figures.line,
    figures.item,
    figures.value as filed_value,
    figures.is_nil,
    figures.basis,
    figures.source
from {{ source('inputs', 'figures') }} as figures
where figures.quarter <= (select run.as_of from {{ source('inputs', 'run') }} as run)
