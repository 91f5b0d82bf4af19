with tested as (
    select
        insurer,
        quarter,
        ratio,
        fails_test,
        ratio in (select own.ratio from {{ source('inputs', 'own_ratio_definitions') }} as own) as is_own,
        lead(quarter) over (partition by insurer, ratio order by quarter) as replaced_in
    from {{ ref('tested_ratios') }}
    where fails_test is not null
)

-- A test that most of a sector fails measures the sector, or is the wrong test for it.
-- One on the user's own ratio was written for this market, and always counts.
select
    filings.insurer,
    filings.quarter,
    tested.ratio,
    tested.fails_test,
    not tested.is_own and not filings.is_small_sector and coalesce(
        avg(tested.fails_test::int) filter (where not filings.is_silent) over (
            partition by filings.quarter, filings.sector, tested.ratio
        ) > 0.5,
        false
    ) as most_fail_test
from {{ ref('int_filings') }} as filings
inner join tested using (insurer)
where
    not filings.is_exited and filings.quarter >= tested.quarter
    and (filings.quarter < tested.replaced_in or tested.replaced_in is null)
