with run as (select * from {{ source('inputs', 'run') }}),

figures as (
    select
        figures.*,
        lineage.insurer
    from {{ ref('int_figures') }} as figures
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    where
        not figures.is_empty
        and figures.item in (
            'equity', 'total_assets', 'total_liabilities', 'available_capital', 'required_capital', 'net_earned_premium'
        )
    -- A total that was summed from classes traces to them.
    qualify
        figures.line = 'total'
        or not bool_or(figures.line = 'total') over (partition by figures.filer, figures.quarter, figures.item)
),

balance_sheets as (
    select
        insurer,
        quarter,
        max(equity) is null as is_derived,
        coalesce(max(equity), max(total_assets) - max(total_liabilities)) as equity
    from {{ ref('int_statements') }}
    where line = 'total'
    group by insurer, quarter
),

capital as (
    select
        *,
        arg_max(required_capital, quarter) filter (where required_capital > 0) over (
            partition by insurer order by quarter
        ) as last_requirement
    from {{ ref('capital') }}
),

-- A wrong unit changes neither a sign nor the ratio of two figures that share it. Such figures can show a breach, and
-- never disprove one.
misscaled as (
    select
        figures.insurer,
        figures.quarter,
        max(figures.value) filter (where figures.item = 'equity') as equity,
        max(figures.value) filter (where figures.item = 'available_capital') as available,
        max(figures.value) filter (where figures.item = 'required_capital') as required,
        {{ percent('available', 'required') }} as solvency_ratio
    from figures
    inner join {{ ref('int_findings') }} as findings using (filer, quarter, line, item)
    where findings.rule = 'wrong_unit' and findings.is_quarantined
    group by figures.insurer, figures.filer, figures.quarter
),

verdicts as (
    select
        insurer,
        quarter,
        'equity' as measure,
        equity as amount,
        equity <= 0 as is_breach,
        case when equity <= 0 then -equity end as shortfall,
        case when is_derived then ['total_assets', 'total_liabilities'] else ['equity'] end as items
    from balance_sheets
    where equity is not null

    union all by name

    -- Capital without its requirement proves nothing good, unless the insurer has never had one.
    select
        capital.insurer,
        capital.quarter,
        'capital' as measure,
        capital.available_capital as amount,
        capital.solvency_ratio,
        coalesce(round(capital.solvency_ratio, 9) < run.minimum, capital.available_capital <= 0) as is_breach,
        case
            when is_breach then coalesce(capital.last_requirement, 0) * run.minimum / 100 - capital.available_capital
            when capital.solvency_ratio is not null then 0
        end as shortfall,
        capital.proxy_quarter as premium_quarter,
        case
            when not capital.is_proxy then ['available_capital', 'required_capital']
            when businesses.proxy_liability_share > 0 then ['equity', 'total_liabilities']
            else ['equity']
        end as items
    from capital
    inner join {{ source('inputs', 'businesses') }} as businesses using (insurer)
    cross join run
    where
        capital.solvency_ratio is not null or capital.available_capital < 0
        or capital.available_capital > 0 and capital.last_requirement is null

    union all by name

    select
        insurer,
        quarter,
        'equity' as measure,
        equity as amount,
        true as is_breach,
        true as is_misscaled,
        ['equity'] as items
    from misscaled
    where equity < 0

    union all by name

    select
        misscaled.insurer,
        misscaled.quarter,
        'capital' as measure,
        misscaled.available as amount,
        misscaled.solvency_ratio,
        true as is_breach,
        true as is_misscaled,
        ['available_capital', 'required_capital'] as items
    from misscaled
    cross join run
    where misscaled.available < 0 or round(misscaled.solvency_ratio, 9) < run.minimum
),

gravest as (
    select * from verdicts
    qualify row_number() over (
        partition by insurer, quarter, measure order by is_breach desc, is_misscaled asc nulls first, amount asc
    ) = 1
),

cells as (
    select
        gravest.insurer,
        gravest.quarter,
        gravest.measure,
        string_agg(figures.source, '; ' order by figures.item, figures.source) as source
    from gravest
    inner join figures using (insurer)
    where
        gravest.is_breach and case
            when figures.item = 'net_earned_premium' then figures.quarter = gravest.premium_quarter
            else figures.quarter = gravest.quarter and list_contains(gravest.items, figures.item)
        end
    group by all
)

select
    gravest.insurer,
    gravest.quarter,
    gravest.measure,
    gravest.amount,
    gravest.solvency_ratio,
    gravest.is_breach,
    coalesce(gravest.is_misscaled, false) as is_misscaled,
    gravest.shortfall,
    cells.source
from gravest
left join cells using (insurer, quarter, measure)
