with returns as (
    select
        *,
        coalesce(gross_written_premium, net_written_premium, net_earned_premium) as premium,
        case
            when gross_written_premium is not null then 'gross_written_premium'
            when net_written_premium is not null then 'net_written_premium'
            else 'net_earned_premium'
        end as premium_item,
        coalesce(nullif(net_claims_paid, 0), nullif(net_claims_incurred, 0), nullif(gross_claims_paid, 0)) as claims,
        max(operating_expenses) filter (where line = 'total') over (partition by filer, quarter) as company_expenses
    from {{ ref('int_returns') }}
),

findings as (
    select
        filer,
        quarter,
        line,
        unnest(list_filter([
            case when premium < 0 then {
                'item': premium_item,
                'rule': 'negative_premium',
                'amount': premium,
                'message': 'premium is negative, at ' || {{ amount('premium') }} || '. Please explain or correct it.'
            } end,
            case when premium = 0 and coalesce(claims, underwriting_profit) != 0 then {
                'item': premium_item,
                'rule': 'activity_without_premium',
                'amount': coalesce(claims, underwriting_profit),
                'message': 'there is no premium, yet ' || coalesce(
                    'claims of ' || {{ amount('claims') }}, 'a result of ' || {{ amount('underwriting_profit') }}
                ) || '. Is this business in run-off, or is the premium missing?'
            } end,
            case when premium = 0 and line != 'total' and operating_expenses > 0.1 * abs(company_expenses) then {
                'item': 'operating_expenses',
                'rule': 'expenses_without_premium',
                'amount': operating_expenses,
                'message': 'expenses of ' || {{ amount('operating_expenses') }} || ' stand under a class with no '
                || 'premium, which flatters the classes that are written. Which class do they belong to?'
            } end,
            case when premium > 0 and underwriting_profit > greatest(premium, net_earned_premium) then {
                'item': 'underwriting_profit',
                'rule': 'profit_above_premium',
                'amount': underwriting_profit,
                'message': 'underwriting profit of ' || {{ amount('underwriting_profit') }} || ' exceeds premium of '
                || {{ amount('premium') }} || '. Please explain or correct it.'
            } end,
            case when total_assets <= 0 or required_capital <= 0 then {
                'item': case when total_assets <= 0 then 'total_assets' else 'required_capital' end,
                'rule': 'impossible_balance',
                'amount': null::double,
                'message': case when total_assets <= 0 then 'total assets' else 'required capital' end
                || ' must be above zero. Please correct it.'
            } end
        ], lambda found: found is not null), recursive := true)
    from returns
),

figures as (
    select * from {{ ref('int_figures') }}
    where not is_empty
),

market_zeros as (
    select
        sector,
        quarter,
        line,
        item
    from figures
    where
        is_core and line in (
            select returns.line from returns
            where returns.premium > 0 or returns.line = 'total'
        )
    group by all
    having count(value) >= 5 and bool_and(value = 0)
)

select
    findings.*,
    figures.source,
    (
        select min(activity.source)
        from figures as activity
        where
            findings.rule = 'activity_without_premium' and activity.value = findings.amount
            and (activity.filer, activity.quarter, activity.line) = (findings.filer, findings.quarter, findings.line)
    ) as activity_source
from findings
inner join figures using (filer, quarter, line, item)

union all by name

select
    figures.filer,
    figures.quarter,
    figures.line,
    figures.item,
    'zero_for_whole_market' as rule,
    {{ words('figures.item') }} || ' is zero for every insurer in this period, so it seems not to have been collected.'
        as message,
    figures.source
from figures
inner join market_zeros using (sector, quarter, line, item)
