with run as (select * from {{ source('inputs', 'run') }}),

active as (
    select standing.insurer
    from {{ ref('standing') }} as standing
    inner join run on standing.quarter = run.as_of
    where standing.is_active
),

newest as (
    select
        ratios.insurer,
        ratios.ratio,
        max(ratios.quarter) as quarter
    from {{ ref('tested_ratios') }} as ratios
    inner join active using (insurer)
    group by all
),

ratios as (
    select ratios.*
    from {{ ref('tested_ratios') }} as ratios
    inner join newest using (insurer, ratio, quarter)
),

inputs as (
    select
        ratios.insurer,
        ratios.ratio,
        ratios.line,
        ratios.quarter,
        ratios.is_annualised,
        definitions.looks_back,
        unnest(list_distinct(string_split(
            concat_ws(
                ' ',
                definitions.inputs,
                ratios.premium_base,
                case when definitions.uses_expenses then underwriting.expense_items end
            ), ' '
        ))) as item
    from ratios
    inner join {{ every_ratio_definition() }} as definitions using (ratio)
    left join {{ ref('int_underwriting') }} as underwriting using (insurer, quarter, is_annualised)
    where ratios.basis != 'proxy'
),

proxies as (
    select
        ratios.*,
        capital.proxy_quarter,
        case when businesses.proxy_liability_share > 0 then ratios.quarter end as liabilities_quarter
    from ratios
    inner join {{ source('inputs', 'businesses') }} as businesses using (insurer)
    inner join {{ ref('capital') }} as capital using (insurer, quarter)
    where ratios.basis = 'proxy'
),

-- Each item behind a ratio, and the quarter in which its period ends.
needs as (
    select * exclude (looks_back) from inputs

    union all by name

    select * exclude (looks_back) replace (quarter - 4 as quarter) from inputs
    where looks_back

    union all by name

    select
        insurer,
        ratio,
        line,
        is_annualised,
        unnest([quarter, proxy_quarter, liabilities_quarter]) as quarter,
        unnest(['equity', 'net_earned_premium', 'total_liabilities']) as item
    from proxies
),

reach as (
    select
        insurer,
        min(quarter) - 4 as earliest
    from needs
    group by insurer
),

-- A total that was summed from classes traces to them, and a net premium that was not filed to its two parts.
figures as (
    select
        lineage.insurer,
        figures.quarter,
        figures.line,
        figures.is_flow,
        figures.basis,
        figures.year_quarter,
        figures.source,
        not bool_or(figures.line = 'total') over (partition by figures.filer, figures.quarter, figures.item)
            as is_part_of_total,
        case
            when
                figures.item in ('gross_written_premium', 'ceded_premium')
                and not bool_or(figures.item = 'net_written_premium') over (
                    partition by figures.filer, figures.quarter, figures.line
                )
                then [figures.item, 'net_written_premium']
            else [figures.item]
        end as supports
    from {{ ref('int_figures') }} as figures
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    inner join reach on lineage.insurer = reach.insurer and figures.quarter >= reach.earliest
    where not figures.is_empty
),

cells as (
    select
        * exclude (supports),
        unnest(supports) as item
    from figures
),

-- Twelve months take four single quarters, or this year to date, last year's end and the year to date a year ago.
traced as (
    select
        needs.insurer,
        needs.ratio,
        string_agg(cells.source, '; ' order by needs.item asc, cells.quarter desc, cells.source asc) as source,
        list_sort(list(distinct cells.quarter)) as source_quarters
    from needs
    inner join cells using (insurer, item)
    where
        (cells.line = needs.line or needs.line = 'total' and cells.is_part_of_total)
        and needs.quarter - cells.quarter between 0 and 4
        and case
            when cells.quarter = needs.quarter then true
            when not cells.is_flow then false
            when needs.is_annualised
                then cells.basis = 'period' and needs.quarter - cells.quarter <= 4 - cells.year_quarter
            when cells.basis = 'period' then needs.quarter - cells.quarter < 4
            else
                (needs.quarter - cells.quarter + cells.year_quarter) % 4 != 0
                and (cells.year_quarter = 4 or cells.basis = 'ytd' and needs.quarter - cells.quarter = 4)
                and not (cells.basis = 'year' and needs.quarter - cells.quarter = 4)
        end
    group by all
),

results as (
    select results.*
    from {{ ref('test_results') }} as results
    inner join run on results.quarter = run.as_of
)

select
    ratios.insurer,
    ratios.ratio,
    ratios.quarter,
    ratios.value,
    ratios.raw_value,
    ratios.basis,
    ratios.premium_base,
    ratios.is_annualised,
    ratios.test_low,
    ratios.test_high,
    ratios.fails_test,
    results.most_fail_test,
    -- A user's own ratio over the triangles cites all the cells that any of their ratios does.
    coalesce(development.sources[ratios.ratio], nullif(concat_ws(
        '; ',
        case when definitions.uses_triangles then development.sources['reserve_deficiency_to_equity'] end,
        traced.source
    ), '')) as source,
    list_concat(
        traced.source_quarters,
        case when definitions.uses_triangles then [ratios.quarter - 8, ratios.quarter - 4, ratios.quarter] end
    ) as source_quarters
from ratios
inner join {{ every_ratio_definition() }} as definitions using (ratio)
left join {{ ref('reserve_development') }} as development using (insurer, quarter)
left join results using (insurer, ratio)
left join traced using (insurer, ratio)
