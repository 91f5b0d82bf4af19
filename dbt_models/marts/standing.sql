with history as (
    select *
    from {{ ref('filing_history') }}
    where
        quarter in (select calendar.quarter from {{ source('inputs', 'calendar') }} as calendar)
        or quarter = (select run.as_of from {{ source('inputs', 'run') }} as run)
),

on_equity as (
    select * from {{ ref('capital_verdicts') }}
    where measure = 'equity'
),

on_capital as (
    select * from {{ ref('capital_verdicts') }}
    where measure = 'capital'
),

failures as (
    select
        insurer,
        quarter,
        count(*) as tests_failed
    from {{ ref('test_results') }}
    where fails_test and not most_fail_test
    group by all
),

-- Each verdict stands until a later one on the same measure replaces it.
carried as (
    select
        history.*,
        on_equity.quarter as equity_quarter,
        on_equity.amount as equity,
        coalesce(on_equity.is_breach, false) as no_equity,
        on_equity.source as equity_source,
        on_capital.quarter as capital_quarter,
        on_capital.amount as available_capital,
        on_capital.solvency_ratio,
        coalesce(on_capital.is_breach, false) as under_minimum,
        on_capital.source as capital_source,
        coalesce(on_equity.is_misscaled or on_capital.is_misscaled, false) as has_wrong_unit,
        case when not has_wrong_unit then greatest(on_equity.shortfall, on_capital.shortfall) end as shortfall,
        greatest(
            case when on_equity.is_breach then on_equity.quarter end,
            case when on_capital.is_breach then on_capital.quarter end
        ) as breach_quarter
    from history
    asof left join on_equity on history.insurer = on_equity.insurer and history.quarter >= on_equity.quarter
    asof left join on_capital on history.insurer = on_capital.insurer and history.quarter >= on_capital.quarter
),

businesses as (
    select distinct
        insurer,
        name,
        exited
    from {{ ref('int_lineage') }}
),

judged as (
    select
        carried.*,
        businesses.name,
        -- A breach filed after the exit casts doubt on the register, and is too grave to hide behind it.
        not carried.is_exited
        or coalesce(carried.breach_quarter > greatest(businesses.exited, carried.quarter - 4), false) as is_active
    from carried
    inner join businesses using (insurer)
),

-- A composite's businesses stand or fall together.
other_breaches as (
    select
        own.insurer,
        own.quarter,
        other.sector as other_sector,
        other.breach_quarter as other_breach_quarter,
        other.no_equity as other_has_no_equity,
        case when other.no_equity then other.equity_source else other.capital_source end as other_breach_source
    from judged as own
    inner join judged as other using (name, quarter)
    where own.sector != other.sector and other.is_active and other.breach_quarter is not null
    qualify row_number() over (
        partition by own.insurer, own.quarter order by other.no_equity desc, other.sector asc
    ) = 1
)

select
    judged.* exclude (is_exited, name),  -- noqa: RF02
    other_breaches.* exclude (insurer, quarter),  -- noqa: RF02
    capital.is_proxy,
    capital.proxy_premium,
    capital.surplus,
    capital.twelve_month_profit,
    coalesce(capital.loss_exceeds_surplus, false) as loss_exceeds_surplus,
    capital.claims_headroom,
    capital.asset_headroom,
    coalesce(failures.tests_failed, 0)::int as tests_failed
from judged
left join other_breaches using (insurer, quarter)
left join failures using (insurer, quarter)
left join {{ ref('capital') }} as capital
    on judged.insurer = capital.insurer and judged.capital_quarter = capital.quarter
