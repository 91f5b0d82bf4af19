with sizes as (
    select
        filer,
        quarter,
        max(abs(value)) as largest_figure
    from {{ ref('int_figures') }}
    group by all
)

select
    findings.filer as insurer,
    {{ period('findings.quarter') }} as period,
    findings.line,
    findings.item,
    findings.rule,
    findings.severity,
    upper(findings.message[1]) || findings.message[2:] as message,
    findings.source,
    findings.is_quarantined as quarantined,
    figures.filed_value,
    findings.decision,
    findings.reason,
    coalesce(lineage.insurer, findings.filer) as current_name,
    findings.suggested_insurer,
    -- Null where a whole return or a quarantined figure is at issue, which no floor should hide.
    {{ percent('abs(findings.amount)', 'sizes.largest_figure') }} as materiality,
    rules.is_for_insurer,
    rules.is_missing_return,
    rules.stands_until_answered
from {{ ref('int_findings') }} as findings
inner join {{ ref('rules') }} as rules using (rule)
left join sizes using (filer, quarter)
left join {{ ref('int_decided_figures') }} as figures using (filer, quarter, line, item)
left join {{ ref('int_lineage') }} as lineage on findings.filer = lineage.filer
