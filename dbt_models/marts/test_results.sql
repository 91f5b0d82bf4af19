with tested as (
    select
        insurer,
        quarter,
        ratio,
        fails_test,
        lead(quarter) over (partition by insurer, ratio order by quarter) as replaced_in
    from {{ ref('tested_ratios') }}
    where fails_test is not null
)

-- A test that most of the market fails measures the market, or is the wrong test for it.
select
    filings.insurer,
    filings.quarter,
    tested.ratio,
    tested.fails_test,
    coalesce(
        avg(tested.fails_test::int) filter (where not filings.is_silent) over (
            partition by filings.quarter, tested.ratio
        ) > 0.5,
        false
    ) as most_fail_test
from {{ ref('int_filings') }} as filings
inner join tested using (insurer)
where
    not filings.is_exited and filings.quarter >= tested.quarter
    and (filings.quarter < tested.replaced_in or tested.replaced_in is null)
