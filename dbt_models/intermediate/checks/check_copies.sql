with returns as (
    -- As filed, so that correcting one figure does not clear the rest of a copied return.
    select
        filer,
        quarter,
        line,
        sector,
        -- Hashed twice, or two items that swap their values would leave it the same.
        bit_xor(hash(hash(item, filed_value))) as fingerprint,
        coalesce(min(nullif(filed_value, 0)) < max(nullif(filed_value, 0)), false) as has_two_figures,
        bool_or(filed_value > 0 and (kind is not distinct from 'premium' or not is_flow)) as is_trading,
        min(source) as source
    from {{ ref('int_figures') }}
    where not is_empty
    group by all
),

-- A period breaks its year's running total if the total falls into it, or out of it.
breaks as (
    select distinct
        filer,
        line,
        unnest([quarter, quarter - 1]) as quarter
    from {{ ref('check_movements') }}
    where rule = 'year_to_date_falls'
),

marked as (
    select
        returns.*,
        (breaks.filer is not null)::int as breaks,
        count(*) over (partition by returns.quarter, returns.line, returns.sector) as filers
    from returns
    left join breaks using (filer, quarter, line)
),

twins as (
    select
        earlier.filer,
        earlier.line,
        earlier.quarter as earlier_quarter,
        later.quarter as later_quarter,
        earlier.source as earlier_source,
        later.source as later_source,
        earlier.has_two_figures and earlier.is_trading as is_telling,
        count(*) over pair >= greatest(3, least(earlier.filers, later.filers) / 2) as is_market_wide,
        sum(earlier.breaks - later.breaks) over pair as market_breaks,
        earlier.breaks - later.breaks as own_breaks,
        later.quarter - earlier.quarter > 1 as is_apart
    from marked as earlier
    inner join marked as later using (filer, line, fingerprint)
    where earlier.quarter < later.quarter
    window pair as (partition by earlier.sector, earlier.line, earlier.quarter, later.quarter)
),

copies as (
    select
        *,
        is_apart and case when is_market_wide then market_breaks else own_breaks end > 0 as is_earlier
    from twins
    where is_telling or is_market_wide
)

select
    filer,
    case when is_earlier then earlier_quarter else later_quarter end as quarter,
    line,
    null::varchar as item,
    'copied_period' as rule,
    'every figure equals that of '
    || min({{ period('case when is_earlier then later_quarter else earlier_quarter end') }})
    || ', so this return looks like a copy. Please send the figures for this period.' as message,
    min(case when is_earlier then earlier_source else later_source end) as source
from copies
group by all
