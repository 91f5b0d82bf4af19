{{ config(materialized='view') }}

select
    register.insurer as filer,
    register.ytd_includes_predecessor,
    coalesce(register.kind = 'reinsurer', false) as is_reinsurer,
    (register.year_end - 1) // 3 as year_end_quarter,
    case when register.joined <= run.as_of then register.continues_as end as successor,
    case when register.joined <= run.as_of then register.joined end as joined,
    case when register.exited <= run.as_of then register.exited end as exited
from {{ source('inputs', 'register') }} as register
cross join {{ source('inputs', 'run') }} as run
