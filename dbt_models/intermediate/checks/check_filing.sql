with filings as (
    select
        *,
        max(latest_return) over (partition by insurer) as last_return,
        min(quarter) filter (where is_missed) over (partition by insurer, latest_return) as first_missed
    from {{ ref('int_filings') }}
),

missed as (
    select
        *,
        case
            when last_return is null then 'never_filed'
            when quarter < last_return then 'missing_return'
            else 'stopped_filing'
        end as rule,
        case
            when is_listed then 'the return is all zeros or nil, so it counts as not filed' else 'no return was filed'
        end
            as absence
    from filings
    where is_missed and (quarter < last_return or quarter = first_missed)
)

select
    missed.insurer as filer,
    missed.quarter,
    run.line,
    null::varchar as item,
    missed.rule,
    missed.absence || case missed.rule
        when 'never_filed' then ', and no other is on file. Please send it, or confirm that the insurer is not trading.'
        when 'missing_return' then ', though earlier and later ones were. Please send it.'
        else
            '. The last is for ' || {{ period('missed.last_return') }}
            || '. Please send those outstanding, or confirm the exit.'
    end as message,
    missed.source
from missed
cross join {{ source('inputs', 'run') }} as run
