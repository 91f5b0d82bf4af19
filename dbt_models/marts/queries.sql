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
    findings.suggested_insurer
from {{ ref('int_findings') }} as findings
left join {{ ref('int_decided_figures') }} as figures using (filer, quarter, line, item)
left join {{ ref('int_lineage') }} as lineage on findings.filer = lineage.filer
