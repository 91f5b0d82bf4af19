with figures as (
    select figures.*
    from {{ ref('int_figures') }} as figures
    anti join {{ ref('check_units') }} using (filer, quarter, line, item)
    where figures.is_core and not figures.is_empty and figures.value is not null
),

steps as (
    select
        figures.*,
        coalesce(returns.gross_written_premium, returns.net_earned_premium) as premium,
        lag(coalesce(returns.gross_written_premium, returns.net_earned_premium)) over history as previous_premium,
        lag(figures.value) over history as previous,
        lag(figures.quarter) over history as previous_quarter,
        lead(figures.value) over history as next_value,
        figures.is_flow and figures.basis = 'ytd' and lag(figures.basis) over history = 'ytd'
        and figures.quarter - lag(figures.quarter) over history < figures.year_quarter as runs_on,
        figures.is_flow and figures.basis = 'ytd' and figures.year_quarter = 1 as starts_year,
        lead(figures.quarter) over history - figures.quarter <= 4 - figures.year_quarter as next_runs_on
    from figures
    inner join {{ ref('int_returns') }} as returns using (filer, quarter, line)
    window history as (partition by figures.filer, figures.line, figures.item order by figures.quarter)
),

judged as (
    select
        *,
        case
            when
                runs_on and item in ('gross_written_premium', 'gross_claims_paid', 'net_claims_paid', 'benefits')
                and value < previous - 0.001 * abs(previous)
                then 'year_to_date_falls'
            when
                value = previous and value != 0 and quarter - previous_quarter <= 4 and item != 'required_capital'
                and (not is_flow or coalesce(premium != previous_premium, false))
                then 'stale_value'
            when
                runs_on and next_runs_on and (value - previous) * (value - next_value) > 0
                and least(abs(value - previous), abs(value - next_value))
                > greatest(0.15 * abs(premium), 3 * abs(previous), 3 * abs(next_value))
                then 'spike_reverts'
            -- A running total starts its year from nothing, whatever the last year ended on.
            when
                starts_year and next_runs_on and value * (value - next_value) > 0
                and least(abs(value), abs(value - next_value)) > greatest(0.15 * abs(premium), 3 * abs(next_value))
                then 'spike_reverts'
            when
                not is_flow and previous > 0 and next_value > 0
                and greatest(previous, next_value) < 1.5 * least(previous, next_value)
                and (value > 3 * greatest(previous, next_value) or value < least(previous, next_value) / 3)
                then 'spike_reverts'
        end as rule
    from steps
)

select
    filer,
    quarter,
    line,
    item,
    rule,
    {{ words('item') }} || case rule
        when 'year_to_date_falls'
            then
                ' for the year to date falls from ' || {{ amount('previous') }} || ' in '
                || {{ period('previous_quarter') }} || ' to ' || {{ amount('value') }} || '. Which is right?'
        when 'stale_value'
            then
                ' of ' || {{ amount('value') }} || ' repeats ' || {{ period('previous_quarter') }}
                || ' exactly. Was it updated?'
        else
            ' goes from '
            || case when starts_year then 'nothing at the start of the year' else {{ amount('previous') }} end
            || ' to ' || {{ amount('value') }} || ' and back to '
            || {{ amount('next_value') }} || '. Please confirm the middle figure.'
    end as message,
    source,
    case when rule = 'stale_value' then value else value - if(starts_year, 0, previous) end as amount
from judged
where rule is not null
