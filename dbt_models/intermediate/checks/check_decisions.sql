select
    filer,
    quarter,
    line,
    item,
    'analyst_decision' as rule,
    {{ words('item') }} || ', filed as ' || {{ amount('filed_value') }} || ', is ' || case decision
        when 'accept' then 'accepted'
        when 'exclude' then 'excluded'
        else 'corrected to ' || {{ amount('value') }}
    end || ': ' || reason as message,
    source
from {{ ref('int_decided_figures') }}
where decision is not null

union all

select
    decisions.insurer as filer,
    decisions.quarter,
    decisions.line,
    decisions.item,
    'unmatched_decision' as rule,
    'this decision matches no figure, so it has no effect. Check its insurer, period, line and item.' as message,
    decisions.place as source
from {{ source('inputs', 'decisions') }} as decisions
inner join {{ source('inputs', 'run') }} as run on decisions.quarter <= run.as_of
where not exists (
    select 1
    from {{ ref('int_decided_figures') }} as figures
    where
        figures.filer = decisions.insurer and figures.quarter = decisions.quarter
        and figures.line = coalesce(decisions.line, figures.line)
        and figures.item = coalesce(decisions.item, figures.item)
)
