with shares as (
    select
        insurer,
        value as market_share
    from {{ ref('latest_ratios') }}
    where ratio = 'market_share'
),

results as (
    select
        stress.*,
        shares.market_share,
        stress.outcome in ('already short', 'falls short') as is_breach
    from {{ ref('stress') }} as stress
    left join shares using (insurer)
)

-- Sums go in order of name, so that they do not depend on the order of rows.
select
    sector,
    scenario,
    min(shocks) as shocks,
    count(*)::int as insurers,
    count(stressed_ratio)::int as tested,
    (count(*) filter (where is_breach))::int as breaches,
    (count(*) filter (where outcome = 'falls short'))::int as new_breaches,
    (count(*) filter (where outcome = 'unknown'))::int as unknown,  -- noqa: RF06
    case
        when breaches = 0 and tested = 0 then null
        when breaches = 0 then 0
        else sum(market_share order by insurer) filter (where is_breach)
    end as premium_share,
    sum(known_shortfall order by insurer) as shortfall
from results
group by sector, scenario
