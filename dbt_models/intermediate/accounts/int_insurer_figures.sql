with lineage as (
    select lineage.*
    from {{ ref('int_lineage') }} as lineage
    inner join {{ source('inputs', 'run') }} as run on run.method = 'supervisory'
    qualify bool_or(lineage.successor is not null) over (partition by lineage.insurer)
),

figures as (
    select
        figures.*,
        lineage.* exclude (filer)
    from {{ ref('int_trusted_figures') }} as figures
    inner join lineage using (filer)
),

premiums as (
    select
        figures.filer,
        figures.quarter,
        figures.line,
        any_value(figures.year_quarter) as year_quarter,
        arg_min(figures.value, items.volume_rank) as premium
    from figures
    inner join {{ ref('items') }} as items using (item)
    where figures.is_flow and figures.basis = 'ytd'
    group by all
),

-- After a mid-year merger the survivor's year to date may leave out the other's earlier months.
-- Unless the register says, it is read whichever way comes nearer to the two insurers' joint pace.
left_out as (
    select
        lineage.filer,
        lineage.successor,
        lineage.joined,
        absorbed.line,
        absorbed.quarter
    from lineage
    inner join premiums as merged on lineage.successor = merged.filer and lineage.joined <= merged.quarter
    inner join premiums as absorbed on lineage.filer = absorbed.filer and merged.line = absorbed.line
    left join premiums as survivor
        on merged.filer = survivor.filer and merged.line = survivor.line and absorbed.quarter = survivor.quarter
    where absorbed.quarter < lineage.joined and merged.quarter - absorbed.quarter < merged.year_quarter
    qualify
        row_number() over (partition by lineage.filer, absorbed.line order by merged.quarter asc, absorbed.quarter desc)
        = 1
        and not coalesce(
            lineage.ytd_includes_predecessor,
            merged.premium
            > (survivor.premium + absorbed.premium) * merged.year_quarter / absorbed.year_quarter
            - absorbed.premium / 2,
            true
        )
),

returns as (
    select distinct
        filer,
        quarter,
        line,
        year_quarter
    from figures
),

parts as (
    -- Once the successor files, its return speaks for both.
    select
        figures.*,
        1 as members
    from figures
    anti join returns
        on figures.successor = returns.filer and figures.quarter = returns.quarter and figures.quarter >= figures.joined

    union all

    select
        figures.* replace (returns.quarter as quarter, returns.year_quarter as year_quarter),
        0 as members
    from left_out
    inner join figures using (filer, line, quarter)
    inner join returns on left_out.successor = returns.filer and left_out.line = returns.line
    where
        figures.is_flow and returns.quarter >= left_out.joined
        and returns.quarter - left_out.quarter < returns.year_quarter
),

spans as (
    select
        insurer,
        line,
        min(quarter) as first_quarter,
        case when max(joined) is not null then least(max(joined) - 1, max(quarter) + 3) end as last_quarter
    from figures
    group by insurer, filer, line
),

joined as (
    select
        insurer,
        quarter,
        line,
        item,
        is_flow,
        min(basis) as basis,
        max(year_quarter) as year_quarter,
        sum(members) as members,
        case
            when count(value) = count(*) and (not is_flow or min(basis) = max(basis)) then sum(value order by filer)
        end as value
    from parts
    group by insurer, quarter, line, item, is_flow
)

select
    joined.insurer,
    joined.quarter,
    joined.line,
    joined.item,
    joined.is_flow,
    joined.basis,
    joined.year_quarter,
    -- Before a merger the history is the sum of both, and so unknown when either is missing.
    case when joined.members >= (
        select count(*)
        from spans
        where
            spans.insurer = joined.insurer and spans.line = joined.line
            and joined.quarter between spans.first_quarter and coalesce(spans.last_quarter, joined.quarter)
    ) then joined.value end as value
from joined

union all by name

select figures.* rename (filer as insurer)
from {{ ref('int_trusted_figures') }} as figures
anti join lineage using (filer)
