with returns as (select * from {{ ref('int_returns') }}),

identities as (
    select
        filer,
        quarter,
        line,
        unnest([
            {
                'item': 'total_assets', 'stated': total_assets, 'size': total_assets,
                'parts': total_liabilities + equity, 'formula': 'liabilities plus equity'
            },
            {
                'item': 'gross_written_premium', 'stated': gross_written_premium, 'size': gross_written_premium,
                'parts': gross_direct_premium + inward_reinsurance_premium, 'formula': 'direct plus inward premium'
            },
            {
                'item': 'net_written_premium', 'stated': net_written_premium, 'size': gross_written_premium,
                'parts': gross_written_premium - ceded_premium, 'formula': 'gross less ceded premium'
            },
            {
                'item': 'underwriting_profit', 'stated': underwriting_profit,
                'size': abs(net_earned_premium) + abs(net_claims_incurred) + abs(operating_expenses),
                'parts': net_earned_premium - net_claims_incurred - net_commission - operating_expenses,
                'formula': 'earned premium less claims, commission and expenses'
            }
        ], recursive := true) as identity
    from returns
),

figures as (
    select * from {{ ref('int_figures') }}
    where not is_empty
),

-- A file may give some classes only. They must then add up if they do so for most of the market.
classes as (
    select
        figures.filer,
        figures.quarter,
        'total' as line,
        figures.item,
        max(figures.value) filter (where figures.line = 'total') as stated,
        sum(abs(figures.value)) filter (where figures.line != 'total') as size,
        sum(figures.value) filter (where figures.line != 'total') as parts,
        'the sum of its classes' as formula
    from figures
    where
        figures.is_flow and figures.filer in (
            select returns.filer from returns
            where returns.line != 'total'
        )
    group by figures.filer, figures.sector, figures.quarter, figures.item
    having stated is not null and parts is not null
    qualify avg({{ differs('stated', 'parts', 'size') }}::int) over (
        partition by figures.sector, figures.quarter, figures.item
    ) < 0.5
),

sums as (
    select * from identities
    union all by name
    select * from classes
)

select
    sums.filer,
    sums.quarter,
    sums.line,
    sums.item,
    'does_not_add_up' as rule,
    {{ words('sums.item') }} || ' is ' || {{ amount('sums.stated') }} || ', but ' || sums.formula || ' is '
    || {{ amount('sums.parts') }} || '. Please reconcile them.' as message,
    figures.source,
    sums.stated - sums.parts as amount
from sums
inner join figures using (filer, quarter, line, item)
where {{ differs('sums.stated', 'sums.parts', 'sums.size') }}

union all

select
    figures.filer,
    figures.quarter,
    figures.line,
    figures.item,
    'part_exceeds_whole' as rule,
    {{ words('figures.item') }} || ' of ' || {{ amount('figures.value') }} || ' exceeds total assets of '
    || {{ amount('returns.total_assets') }} || '. Please correct one of them.' as message,
    figures.source,
    figures.value - returns.total_assets as amount
from figures
inner join returns using (filer, quarter, line)
where figures.kind = 'asset' and figures.value > 1.005 * returns.total_assets

union all

select
    totals.insurer as filer,
    totals.quarter,
    totals.line,
    totals.item,
    'printed_total_differs' as rule,
    {{ words('totals.item') }} || ' is printed here as ' || {{ amount('totals.printed') }}
    || ', but the figures loaded give ' || {{ amount('totals.parts') }} || '. Is a row missing or misread?' as message,
    totals.source,
    totals.printed - totals.parts as amount
from {{ source('inputs', 'printed_totals') }} as totals
inner join {{ source('inputs', 'run') }} as run on totals.quarter <= run.as_of
where abs(totals.printed - totals.parts) > 0.0005 * abs(totals.printed) + 1
