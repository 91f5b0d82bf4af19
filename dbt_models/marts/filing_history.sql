with run as (select * from {{ source('inputs', 'run') }}),

findings as (
    select
        lineage.insurer,
        findings.quarter,
        bool_or(findings.is_quarantined) as has_quarantined_figure,
        bool_or(findings.is_impossible and findings.line = run.line) as is_impossible,
        bool_or(findings.severity = 'error' and findings.decision is null) as is_faulty
    from {{ ref('int_findings') }} as findings
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    inner join run on findings.line in (run.line, 'total')
    group by all
),

-- A total summed from classes is quarantined with any of them.
contents as (
    select
        figures.insurer,
        figures.quarter,
        bool_or(figures.value is null) as has_unusable_figure,
        count(*) filter (where items.is_core) as core_items
    from {{ ref('int_insurer_figures') }} as figures
    inner join {{ ref('items') }} as items using (item)
    group by all
),

returns as (
    select
        filings.insurer,
        filings.quarter as latest_return,
        coalesce(findings.has_quarantined_figure or contents.has_unusable_figure, false) as is_quarantined,
        coalesce(contents.core_items < max(contents.core_items) over last_year, false) as is_incomplete,
        count(*) filter (where findings.is_impossible) over last_four as impossible_returns
    from {{ ref('int_filings') }} as filings
    left join findings using (insurer, quarter)
    left join contents using (insurer, quarter)
    where filings.is_filed
    window
        last_year as (partition by filings.insurer order by filings.quarter range 4 preceding),
        last_four as (partition by filings.insurer order by filings.quarter rows 3 preceding)
)

select
    filings.insurer,
    filings.quarter,
    filings.sector,
    filings.is_small_sector,
    filings.latest_return as last_return,
    filings.quarters_apart,
    filings.is_exited,
    filings.is_silent,
    filings.is_awaited,
    filings.is_provisional,
    filings.returns_overdue,
    greatest(count(*) filter (where filings.is_missed) over last_year, least(filings.returns_overdue, 1))::int
        as missed_returns,
    (count(*) filter (where findings.is_faulty) over last_year)::int as faulty_returns,
    coalesce(returns.impossible_returns, 0)::int as impossible_returns,
    coalesce(returns.is_quarantined, false) as is_quarantined,
    coalesce(returns.is_incomplete, false) as is_incomplete,
    coalesce(filings.return_source, filings.source) as source
from {{ ref('int_filings') }} as filings
left join findings using (insurer, quarter)
left join returns using (insurer, latest_return)
window last_year as (partition by filings.insurer order by filings.quarter range 3 preceding)
