with cells as (
    select
        *,
        incurred - paid as reserve,
        abs(incurred - coalesce(paid, 0)) as weight
    from {{ ref('triangles') }}
),

valuations as (
    select
        insurer,
        quarter,
        min(accident_year) as oldest,
        max(accident_year) as newest
    from cells
    group by all
),

later as (
    select
        *,
        unnest([1, 2]) as years
    from cells
),

earlier as (select * replace (quarter + 4 * years as quarter) from later),

-- Each cell beside itself one and two years before. The oldest accident years may have left the triangle since.
pairs as (
    select
        insurer,
        quarter,
        line,
        accident_year,
        years,
        later.reserve,
        later.incurred - earlier.incurred as development,
        earlier.weight as weight_before,
        coalesce(earlier.weight, later.weight) as weight,
        accident_year <= max(earlier.accident_year) over (partition by insurer, quarter, years) as is_past,
        case when accident_year = valuations.newest and later.age <= 2 then later.earned_premium end as premium,
        nullif(concat_ws('; ', later.paid_source, later.incurred_source), '') as source,
        case when premium is not null then later.premium_source end as premium_source
    from later
    full join earlier using (insurer, quarter, line, accident_year, years)
    inner join valuations using (insurer, quarter)
    where accident_year >= valuations.oldest
),

-- A total is unknown once the cells that it lacks hold over a twentieth of the reserves.
totals as (
    select
        insurer,
        quarter,
        years,
        case
            when
                coalesce(sum(coalesce(weight_before, 'inf')) filter (where reserve is null), 0)
                <= 0.05 * coalesce(sum(weight), 0)
                then sum(reserve order by line, accident_year)
        end as booked,
        case
            when
                coalesce(sum(weight) filter (where is_past and development is null), 0)
                <= 0.05 * sum(weight) filter (where is_past)
                then sum(development order by line, accident_year)
        end as development,
        sum(premium order by line) as premium,
        string_agg(source, '; ' order by line, accident_year) as source,
        string_agg(premium_source, '; ' order by line) as premium_source
    from pairs
    group by all
),

from_triangles as (
    select
        insurer,
        quarter,
        max(booked) filter (where years = 1) as booked,
        max(development) filter (where years = 1) as one_year_development,
        max(development) filter (where years = 2) as two_year_development,
        max(premium) as earned_premium,
        max(source) as source,
        max(premium_source) as premium_source
    from totals
    group by all
),

from_statements as (
    select
        insurer,
        quarter,
        max(equity) as equity,
        max(net_claims_provision) as provision,
        max(prior_year_development) filter (where not is_annualised) as development,
        max(net_earned_premium) filter (where not is_annualised) as earned_premium
    from {{ ref('int_statements') }}
    where line = 'total'
    group by all
),

filed as (
    select
        lineage.insurer,
        figures.quarter,
        string_agg(figures.source, '; ' order by figures.source) filter (where figures.item = 'equity')
            as equity_source,
        string_agg(figures.source, '; ' order by figures.source) filter (where figures.item != 'equity')
            as provision_source
    from {{ ref('int_figures') }} as figures
    inner join {{ ref('int_lineage') }} as lineage using (filer)
    where figures.item in ('equity', 'net_claims_provision')
    group by all
),

known as (
    select
        insurer,
        quarter,
        case when from_triangles.insurer is null then 'statements' else 'triangles' end as basis,
        coalesce(from_triangles.booked, from_statements.provision) as booked,
        coalesce(from_triangles.one_year_development, from_statements.development) as one_year_development,
        from_triangles.two_year_development,
        coalesce(from_triangles.earned_premium, from_statements.earned_premium) as earned_premium,
        from_statements.equity,
        coalesce(from_triangles.source, filed.provision_source) as booked_source,
        from_triangles.premium_source,
        filed.equity_source
    from from_triangles
    full join from_statements using (insurer, quarter)
    left join filed using (insurer, quarter)
)

select
    this.* exclude (premium_source, equity_source),  -- noqa: RF02
    {{ percent('this.one_year_development', 'one_before.booked') }} as development_to_reserves,
    {{ percent('this.booked', 'this.earned_premium') }} as reserves_to_premium,
    -- IRIS 11, 12 and 13.
    {{ percent('this.one_year_development', 'one_before.equity') }} as one_year_development_to_equity,
    {{ percent('this.two_year_development', 'two_before.equity') }} as two_year_development_to_equity,
    this.earned_premium / 200 * (
        {{ percent('one_before.booked + this.one_year_development', 'one_before.earned_premium') }}
        + {{ percent('two_before.booked + this.two_year_development', 'two_before.earned_premium') }}
    ) as needed_reserves,
    {{ percent('needed_reserves - this.booked', 'this.equity') }} as reserve_deficiency_to_equity,
    -- The cells behind each ratio, where the triangles gave it.
    case when this.basis = 'triangles' then map_from_entries([
        ('reserves_to_premium', concat_ws('; ', this.booked_source, this.premium_source)),
        ('development_to_reserves', concat_ws('; ', this.booked_source, one_before.booked_source)),
        (
            'one_year_development_to_equity',
            concat_ws('; ', this.booked_source, one_before.booked_source, one_before.equity_source)
        ),
        (
            'two_year_development_to_equity',
            concat_ws('; ', this.booked_source, two_before.booked_source, two_before.equity_source)
        ),
        (
            'reserve_deficiency_to_equity',
            concat_ws(
                '; ', this.booked_source, one_before.booked_source, two_before.booked_source,
                this.premium_source, one_before.premium_source, two_before.premium_source, this.equity_source
            )
        )
    ]) end as sources
from known as this
left join known as one_before on this.insurer = one_before.insurer and this.quarter = one_before.quarter + 4
left join known as two_before on this.insurer = two_before.insurer and this.quarter = two_before.quarter + 8
where this.basis = 'triangles' or coalesce(this.booked, this.one_year_development) is not null
