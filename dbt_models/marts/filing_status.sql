with records as (
    select
        insurer,
        min(quarter) as first_listed,
        bool_or(is_missed) as has_missed,
        arg_max(source, quarter) as source
    from {{ ref('int_filings') }}
    group by insurer
),

register as (
    select distinct
        insurer,
        is_reinsurer
    from {{ ref('int_lineage') }}
)

select
    history.insurer,
    register.is_reinsurer,
    history.quarters_apart = 4 as is_yearly,
    history.last_return,
    history.returns_overdue,
    history.missed_returns,
    history.faulty_returns,
    history.impossible_returns,
    history.is_quarantined,
    case
        when history.is_exited then 'register'
        -- The clustering paper reads a long silence as an exit.
        when run.method = 'published' and run.as_of - coalesce(history.last_return, records.first_listed) > 4
            then 'presumed'
    end as exit,
    case
        when exit is not null then 'exited'
        when history.is_silent then 'silent'
        when records.has_missed or history.returns_overdue > 0 then 'intermittent'
        when
            records.first_listed - min(records.first_listed) over (partition by history.sector)
            >= history.quarters_apart
            then 'entered'
        else 'continuous'
    end as filing_pattern,
    records.source,
    history.quarters_apart,
    history.is_awaited,
    history.is_silent
from {{ ref('filing_history') }} as history
inner join {{ source('inputs', 'run') }} as run on history.quarter = run.as_of
inner join records using (insurer)
inner join register using (insurer)
