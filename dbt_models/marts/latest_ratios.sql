with ratios as (
    select ratios.*
    from {{ ref('ratios') }} as ratios
    inner join {{ ref('filing_status') }} as status
        on ratios.insurer = status.insurer and ratios.quarter = status.last_return
    where status.exit is null
),

-- The cells behind each item of the latest return: twelve months of flows take up to four returns.
cells as (
    select
        status.insurer,
        figures.line,
        figures.item,
        string_agg(figures.source, '; ' order by figures.quarter desc, figures.source asc) filter (
            where figures.quarter = status.last_return
            or figures.is_flow and figures.basis = 'period' and figures.quarter > status.last_return - 4
            or figures.is_flow and figures.basis = 'ytd'
            and (status.last_return - figures.quarter + figures.year_quarter) % 4 != 0
            and (figures.year_quarter = 4 or figures.quarter = status.last_return - 4)
        ) as now,
        string_agg(figures.source, '; ' order by figures.source) filter (
            where figures.quarter = status.last_return - 4
        ) as year_ago
    from {{ ref('int_figures') }} as figures
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    inner join {{ ref('filing_status') }} as status on lineage.insurer = status.insurer
    where figures.quarter >= status.last_return - 4 and not figures.is_empty
    group by status.insurer, figures.line, figures.item
    -- A total that was summed from classes traces to them.
    qualify
        figures.line in ('total', (select run.line from {{ source('inputs', 'run') }} as run))
        or not bool_or(figures.line = 'total') over (partition by status.insurer, figures.item)
),

inputs as (
    select
        ratios.insurer,
        ratios.line,
        ratios.ratio,
        definitions.looks_back,
        unnest(string_split(
            case
                when ratios.basis = 'proxy' then 'equity net_earned_premium'
                else concat_ws(' ', definitions.inputs, ratios.premium_base)
            end, ' '
        )) as item
    from ratios
    inner join {{ ref('ratio_definitions') }} as definitions using (ratio)
),

traced as (
    select
        inputs.insurer,
        inputs.ratio,
        string_agg(
            concat_ws('; ', cells.now, case when inputs.looks_back then cells.year_ago end), '; '
            order by inputs.item, cells.line
        ) as source
    from inputs
    inner join cells using (insurer, item)
    where inputs.line in (cells.line, 'total')
    group by all
)

select
    ratios.insurer,
    ratios.ratio,
    ratios.value,
    ratios.raw_value,
    ratios.basis,
    tests.low as test_low,
    tests.high as test_high,
    ratios.raw_value not between tests.low and tests.high as fails_test,
    traced.source
from ratios
left join {{ source('inputs', 'absolute_tests') }} as tests using (ratio)
left join traced using (insurer, ratio)
