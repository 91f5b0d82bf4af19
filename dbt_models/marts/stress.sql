with run as (select * from {{ source('inputs', 'run') }}),

own_shocks as (select * from {{ source('inputs', 'scenarios') }}),

-- A user's scenario takes the place of a shipped one of the same name.
shocks as (
    select shipped.*
    from {{ ref('shipped_scenarios') }} as shipped
    anti join own_shocks using (scenario)

    union all by name

    select
        *,
        true as is_for_life
    from own_shocks
),

-- Capital is the latest that was filed, unless a later return has shown a breach that it knows nothing of.
insurers as (
    select
        standing.insurer,
        businesses.sector,
        businesses.is_life,
        standing.under_minimum or standing.no_equity as is_short,
        standing.shortfall as shortfall_now,
        capital.quarter,
        capital.solvency_ratio,
        capital.available_capital,
        capital.required_capital,
        capital.surplus
    from {{ ref('standing') }} as standing
    inner join run on standing.quarter = run.as_of
    inner join {{ source('inputs', 'businesses') }} as businesses on standing.insurer = businesses.insurer
    left join {{ ref('capital') }} as capital
        on
            standing.insurer = capital.insurer and standing.capital_quarter = capital.quarter
            and capital.quarter >= coalesce(standing.breach_quarter, capital.quarter)
    where standing.is_active
),

statements as (
    select statements.*
    from {{ ref('int_statements') }} as statements
    inner join insurers using (insurer)
    where statements.line = 'total' and statements.quarter > insurers.quarter - 4
),

-- The latest figure that is not a year older than the capital, over twelve months wherever they exist.
exposures as (
    select
        insurer,
        item,
        quarter,
        greatest(value, 0) as exposure
    from ({{ item_rows('statements') }}) as figures
    qualify row_number() over (partition by insurer, item order by quarter desc, is_annualised asc) = 1
),

moves as (
    select
        insurers.insurer,
        shocks.scenario,
        shocks.item,
        shocks.change,
        exposures.quarter,
        -items.capital_effect * shocks.change / 100 as loss_rate,
        loss_rate * exposures.exposure as move
    from insurers
    inner join shocks on shocks.is_for_life or not insurers.is_life
    inner join {{ ref('items') }} as items on shocks.item = items.item
    left join exposures on insurers.insurer = exposures.insurer and shocks.item = exposures.item
),

-- Reinsurers bear at most all of a rise in provisions, however large the asset that is booked against them.
effects as (
    select
        own.*,
        case
            when own.item = 'reinsurers_share_of_provisions' and own.move < 0 and provisions.change > 0
                then greatest(own.move, -coalesce(provisions.move, 0))
            else own.move
        end as loss
    from moves as own
    left join moves as provisions
        on
            own.insurer = provisions.insurer and own.scenario = provisions.scenario
            and provisions.item = 'technical_provisions'
),

scenarios as (
    select
        insurer,
        scenario,
        string_agg({{ words('item') }} || format(' {:+g}%', change), ', ' order by item) as shocks,
        string_agg({{ words('item') }}, ', ' order by item) filter (where loss is null) as unreported,
        sum(loss order by item) as known_loss,
        -- Whatever is unreported can only add to the loss, unless the scenario moves it in the insurer's favour.
        bool_and(loss is not null or loss_rate >= 0) as is_least_loss,
        case when min(change) = max(change) then min(change) end as common_change,
        min(change) as deepest_fall,
        min(quarter) as exposure_quarter
    from effects
    group by insurer, scenario
),

stressed as (
    select
        insurers.*,
        scenarios.* exclude (insurer),
        least(insurers.quarter, scenarios.exposure_quarter) as oldest_quarter,
        case when scenarios.unreported is null then scenarios.known_loss end as loss,
        round((insurers.surplus - scenarios.known_loss) / insurers.required_capital, 11) < 0 as falls_short,
        case when not insurers.is_short and loss > 0 then insurers.surplus / loss end as multiple,
        -- Nothing can fall by more than all of it.
        multiple * scenarios.deepest_fall >= -100 as is_reachable
    from insurers
    inner join scenarios using (insurer)
)

select
    insurer,
    sector,
    scenario,
    solvency_ratio,
    {{ percent('available_capital - loss', 'required_capital') }} as stressed_ratio,
    case when stressed_ratio is not null then greatest(loss - surplus, 0) end as shortfall,
    case
        when is_short then 'already short'
        when falls_short and is_least_loss then 'falls short'
        when stressed_ratio is not null then 'passes'
        else 'unknown'
    end as outcome,
    loss,
    case when is_reachable then multiple end as breaking_multiple,
    breaking_multiple * common_change as breaking_change,
    case
        when shortfall is not null then shortfall
        when is_least_loss and falls_short then known_loss - surplus
        when is_short then shortfall_now
    end as known_shortfall,
    shocks,
    case when solvency_ratio is null then 'solvency ratio' else unreported end as unreported,
    {{ period('oldest_quarter') }} as figures_period
from stressed
