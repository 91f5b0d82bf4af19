with decided as (
    -- The most specific decision on a figure wins, and among equals the latest.
    select
        figures.filer,
        figures.quarter,
        figures.line,
        figures.item,
        decisions.action,
        decisions.value as corrected_value,
        decisions.reason
    from {{ ref('stg_figures') }} as figures
    inner join {{ source('inputs', 'decisions') }} as decisions
        on figures.filer = decisions.insurer and figures.quarter = decisions.quarter
    where
        figures.line = coalesce(decisions.line, figures.line) and figures.item = coalesce(decisions.item, figures.item)
    qualify row_number() over (
        partition by figures.filer, figures.quarter, figures.line, figures.item
        order by decisions.item is null, decisions.line is null, decisions.position desc
    ) = 1
)

select
    figures.*,
    decided.action as decision,
    decided.reason,
    case decided.action
        when 'correct' then decided.corrected_value
        when 'exclude' then null
        else figures.filed_value
    end as value
from {{ ref('stg_figures') }} as figures
left join decided using (filer, quarter, line, item)
