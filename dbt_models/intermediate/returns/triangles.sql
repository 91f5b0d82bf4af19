with filed as (
    select
        filer,
        quarter,
        line,
        accident_year,
        {%- for measure in ['paid', 'incurred', 'ibnr', 'earned_premium'] %}
            max(value) filter (where measure = '{{ measure }}') as {{ measure }},
        {%- endfor %}
        max(source) filter (where measure = 'paid') as paid_source,
        max(source) filter (where measure = 'incurred') as incurred_source,
        max(source) filter (where measure = 'earned_premium') as premium_source
    from {{ ref('int_decided_figures') }}
    where accident_year is not null
    group by all
),

-- A premium is often given once for its accident year.
claims as (
    select
        * replace (
            last_value(earned_premium ignore nulls) over history as earned_premium,
            last_value(premium_source ignore nulls) over history as premium_source
        )
    from filed
    window history as (partition by filer, line, accident_year order by quarter)
    qualify coalesce(paid_source, incurred_source) is not null
),

-- Insurers that have merged are added up, until the successor's own triangle speaks for both.
merged as (
    select
        lineage.insurer,
        claims.quarter,
        claims.line,
        claims.accident_year,
        {%- for measure in ['paid', 'incurred', 'ibnr', 'earned_premium'] %}
            case when count(claims.{{ measure }}) = count(*) then sum(claims.{{ measure }} order by claims.filer) end
                as {{ measure }},
        {%- endfor %}
        string_agg(claims.paid_source, '; ' order by claims.filer) as paid_source,
        string_agg(claims.incurred_source, '; ' order by claims.filer) as incurred_source,
        string_agg(claims.premium_source, '; ' order by claims.filer) as premium_source
    from claims
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    anti join claims as later
        on lineage.successor = later.filer and claims.quarter = later.quarter and claims.quarter >= lineage.joined
    group by all
),

-- Development is measured from one year end to the next. Valuations in between are not used.
year_ends as (
    select
        merged.insurer,
        merged.quarter % 4 as year_end
    from merged
    left join {{ ref('stg_register') }} as register on merged.insurer = register.filer
    group by merged.insurer, year_end
    qualify row_number() over (
        partition by merged.insurer
        order by
            bool_or(merged.quarter % 4 = coalesce(register.year_end_quarter, 3)) desc,
            count(distinct merged.quarter) desc,
            max(merged.quarter) desc
    ) = 1
),

yearly as (
    select merged.*
    from merged
    inner join year_ends on merged.insurer = year_ends.insurer and merged.quarter % 4 = year_ends.year_end
),

-- A triangle for the whole company would count the lines twice. It is used instead of them if they do not add up to it.
scopes as (
    select
        insurer,
        sum(coalesce(incurred, paid)) filter (where line = 'total') as whole,
        sum(coalesce(incurred, paid)) filter (where line != 'total') as parts,
        whole is not null and coalesce({{ differs('whole', 'parts', 'whole') }}, true) as uses_whole
    from yearly
    group by insurer, quarter
    qualify quarter = max(quarter) over (partition by insurer)
),

cells as (
    select yearly.*
    from yearly
    inner join scopes on yearly.insurer = scopes.insurer and (yearly.line = 'total') = scopes.uses_whole
)

select
    cells.*,
    cells.quarter // 4 - cells.accident_year + 1 as age,
    cells.incurred - year_before.incurred as development
from cells
left join cells as year_before
    on
        cells.insurer = year_before.insurer and cells.line = year_before.line
        and cells.accident_year = year_before.accident_year and cells.quarter = year_before.quarter + 4
