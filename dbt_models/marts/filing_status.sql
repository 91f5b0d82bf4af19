with run as (select * from {{ source('inputs', 'run') }}),

findings as (
    select
        lineage.insurer,
        findings.quarter,
        bool_or(findings.is_quarantined) as is_quarantined,
        bool_or(findings.is_impossible and findings.line = run.line) as is_impossible,
        bool_or(findings.severity = 'error' and findings.decision is null) as is_faulty
    from {{ ref('int_findings') }} as findings
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    inner join run on findings.line in (run.line, 'total')
    group by all
),

-- A total summed from classes is quarantined with any of them.
unusable as (
    select distinct
        insurer,
        quarter
    from {{ ref('int_insurer_figures') }}
    where value is null
),

filings as (
    select
        filings.*,
        findings.* exclude (insurer, quarter),
        unusable.insurer is not null as has_unusable_figure,
        max(filings.latest_return) over (partition by filings.insurer) as last_return,
        filings.is_filed and count(*) filter (where filings.is_filed) over (
            partition by filings.insurer order by filings.quarter desc
        ) <= 4 as is_recent_return,
        filings.quarter > run.as_of - 4 as is_in_last_year
    from {{ ref('int_filings') }} as filings
    left join findings using (insurer, quarter)
    left join unusable using (insurer, quarter)
    cross join run
),

counted as (
    select
        insurer,
        any_value(is_yearly) as is_yearly,
        min(quarter) as first_listed,
        max(last_return) as last_return,
        count(*) filter (where is_missed and quarter > coalesce(last_return, -1)) as returns_overdue,
        count(*) filter (where is_missed and quarter < last_return) as gaps,
        count(*) filter (where is_missed and is_in_last_year) as missed_returns,
        count(*) filter (where is_faulty and is_in_last_year) as faulty_returns,
        count(*) filter (where is_impossible and is_recent_return) as impossible_returns,
        count(*) filter (where (is_quarantined or has_unusable_figure) and quarter = last_return) > 0 as is_quarantined,
        arg_max(source, quarter) as source
    from filings
    group by insurer
),

register as (
    select distinct
        insurer,
        is_reinsurer,
        exited
    from {{ ref('int_lineage') }}
)

select
    counted.insurer,
    register.is_reinsurer,
    counted.is_yearly,
    counted.last_return,
    counted.returns_overdue::int as returns_overdue,
    counted.missed_returns::int as missed_returns,
    counted.faulty_returns::int as faulty_returns,
    counted.impossible_returns::int as impossible_returns,
    counted.is_quarantined,
    case
        when register.exited is not null then 'register'
        when run.as_of - coalesce(counted.last_return, counted.first_listed) > 4 then 'presumed'
    end as exit,
    case
        when exit is not null then 'exited'
        when counted.gaps + counted.returns_overdue > 0 then 'intermittent'
        when counted.first_listed > min(counted.first_listed) over () + 3 * counted.is_yearly::int then 'entered'
        else 'continuous'
    end as filing_pattern,
    counted.source
from counted
inner join register using (insurer)
cross join run
