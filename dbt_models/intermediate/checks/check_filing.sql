with filings as (
    select
        *,
        max(latest_return) over (partition by insurer) as last_return,
        max(returns_overdue) over (partition by insurer, latest_return) > 0
        and not bool_or(is_exited) over (partition by insurer) as is_overdue,
        min(quarter) filter (where is_missed or is_awaited) over (partition by insurer, latest_return) as first_owed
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
    where case when quarter < last_return then is_missed else is_overdue and quarter = first_owed end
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
    -- A return that is absent has no cell, and the last one filed would not show its absence.
    case when missed.is_listed then missed.source else 'not in the files loaded' end as source
from missed
cross join {{ source('inputs', 'run') }} as run

union all

select
    returns.filer,
    returns.quarter,
    'total' as line,
    null::varchar as item,
    'filed_after_exit' as rule,
    'the register says that this insurer left in ' || {{ period('register.exited') }}
    || ', yet it has a later return. Is the exit wrong, or is the return another insurer''s?' as message,
    min(returns.source) as source
from {{ ref('int_returns') }} as returns
inner join {{ ref('stg_register') }} as register using (filer)
where returns.quarter > register.exited and not returns.is_empty
group by all
