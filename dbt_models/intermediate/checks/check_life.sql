with returns as (
    select
        *,
        lag(quarter) over history as previous_quarter,
        lag(life_fund) over history as previous_fund,
        lag(opening_life_fund) over history as previous_opening_fund,
        lag(equity) over history as previous_equity,
        lag(net_profit) over history as previous_profit
    from {{ ref('int_returns') }}
    where
        line = 'total' and not is_empty and filer in (
            select businesses.insurer from {{ source('inputs', 'businesses') }} as businesses
            where businesses.is_life
        )
    window history as (partition by filer order by quarter)
),

figures as (
    select * from {{ ref('int_figures') }}
    where line = 'total' and not is_empty
),

-- The last return either closed as this one's flows began, or is an earlier part of the same year to date.
periods as (
    select
        filer,
        quarter,
        max(quarters_covered) as quarters_covered
    from figures
    where is_flow
    group by all
),

compared as (
    select
        returns.*,
        returns.quarter - returns.previous_quarter = periods.quarters_covered as follows_on,
        returns.quarter - returns.previous_quarter < periods.quarters_covered as is_same_year,
        case
            when follows_on then returns.previous_fund
            when is_same_year then returns.previous_opening_fund
        end as fund_brought_forward,
        case
            when follows_on then returns.net_profit
            when is_same_year then returns.net_profit - returns.previous_profit
        end as profit_since,
        returns.equity - returns.previous_equity as equity_gained,
        returns.opening_life_fund + returns.net_written_premium + returns.investment_income
        + returns.other_fund_movements - returns.benefits - returns.net_commission - returns.operating_expenses
            as rolled_fund
    from returns
    inner join periods using (filer, quarter)
),

findings as (
    select
        filer,
        quarter,
        line,
        unnest(list_filter([
            case
                when {{ differs('life_fund', 'rolled_fund', 'abs(opening_life_fund) + abs(net_written_premium)') }}
                    then {
                        'item': 'life_fund',
                        'rule': 'does_not_add_up',
                        'amount': life_fund - rolled_fund,
                        'message': 'the life fund closes at ' || {{ amount('life_fund') }} || ', but the opening fund '
                        || 'plus income less outgo is ' || {{ amount('rolled_fund') }} || '. Please reconcile them.'
                    }
                -- The fund and the balance sheet are valued on different bases, so only a gulf tells.
                when abs(life_fund - technical_provisions) > 0.5 * greatest(life_fund, technical_provisions) then {
                    'item': 'life_fund',
                    'rule': 'statements_disagree',
                    'amount': life_fund - technical_provisions,
                    'message': 'the revenue account shows a life fund of ' || {{ amount('life_fund') }}
                    || ', and the balance sheet policy liabilities of ' || {{ amount('technical_provisions') }}
                    || '. Please reconcile them.'
                }
            end,
            case when {{ differs('opening_life_fund', 'fund_brought_forward', 'fund_brought_forward') }} then {
                'item': 'opening_life_fund',
                'rule': 'statements_disagree',
                'amount': opening_life_fund - fund_brought_forward,
                'message': 'the life fund opens at ' || {{ amount('opening_life_fund') }} || ', but the return for '
                || {{ period('previous_quarter') }} || ' put it at ' || {{ amount('fund_brought_forward') }}
                || '. Was it restated?'
            } end,
            case when surrenders > 1.005 * benefits and benefits >= 0 then {
                'item': 'surrenders',
                'rule': 'statements_disagree',
                'amount': surrenders - benefits,
                'message': 'surrenders of ' || {{ amount('surrenders') }} || ' exceed all benefits, of '
                || {{ amount('benefits') }} || '. Please correct one of them.'
            } end,
            case when abs(investment_income - booked_investment_income) > greatest(
                0.5 * abs(investment_income), 0.5 * abs(booked_investment_income), 0.005 * total_assets
            ) then {
                'item': 'investment_income',
                'rule': 'statements_disagree',
                'amount': investment_income - booked_investment_income,
                'message': 'investment income is ' || {{ amount('investment_income') }} || ' in the revenue account, '
                || 'and ' || {{ amount('booked_investment_income') }} || ' in the profit and loss account. '
                || 'Please reconcile them.'
            } end,
            case when profit_since > 0 and profit_since - equity_gained > 0.5 * abs(previous_equity) then {
                'item': 'net_profit',
                'rule': 'statements_disagree',
                'amount': profit_since - equity_gained,
                'message': 'profit since ' || {{ period('previous_quarter') }} || ' is ' || {{ amount('profit_since') }}
                || ', but equity has changed by ' || {{ amount('equity_gained') }}
                || '. Was the rest paid out, or is the profit overstated?'
            } end
        ], lambda found: found is not null), recursive := true)
    from compared
)

select
    findings.*,
    figures.source
from findings
inner join figures using (filer, quarter, line, item)
