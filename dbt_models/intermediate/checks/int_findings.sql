with findings as (
    select * from {{ ref('check_units') }}
    union all by name
    select * from {{ ref('check_copies') }}
    union all by name
    -- That a copied return's figures are stale goes without saying.
    select movements.* from {{ ref('check_movements') }} as movements
    left join {{ ref('check_copies') }} as copies using (filer, quarter, line)
    where movements.rule != 'stale_value' or copies.rule is null
    union all by name
    select * from {{ ref('check_plausibility') }}
    union all by name
    select * from {{ ref('check_identities') }}
    union all by name
    select * from {{ ref('check_triangles') }}
    union all by name
    select * from {{ ref('check_life') }}
    union all by name
    select * from {{ ref('check_filing') }}
    union all by name
    select * from {{ ref('check_error_cells') }}
    union all by name
    select * from {{ ref('check_names') }}
    union all by name
    select * from {{ ref('check_successors') }}
    union all by name
    select * from {{ ref('check_decisions') }}
),

-- A finding on a whole return is settled once every figure in it has a decision.
decided as (
    select
        filer,
        quarter,
        line,
        item,
        min(decision) as decision,
        min(reason) as reason
    from {{ ref('int_decided_figures') }}
    where (filer, quarter) in (select (each.insurer, each.quarter) from {{ source('inputs', 'decisions') }} as each)
    group by grouping sets ((filer, quarter, line, item), (filer, quarter, line))
    having count(decision) = count(*)
)

select
    findings.*,
    rules.severity,
    decided.decision,
    decided.reason,
    rules.quarantines and decided.decision is null as is_quarantined,
    rules.is_impossible and decided.decision is null as is_impossible
from findings
inner join {{ ref('rules') }} as rules using (rule)
left join decided
    on
        findings.filer = decided.filer and findings.quarter = decided.quarter and findings.line = decided.line
        and findings.item is not distinct from decided.item
