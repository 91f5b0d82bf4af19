with figures as (
    select
        *,
        abs(value) * 4 / quarters_covered as yearly
    from {{ ref('int_figures') }}
    where value != 0
),

sizes as (
    select
        filer,
        sector,
        quarter,
        count(*) as items,
        max(yearly) filter (
            where item in (
                'gross_written_premium', 'net_earned_premium', 'total_assets', 'equity', 'available_capital',
                'required_capital'
            )
        ) as own_size
    from figures
    group by all
),

usual_sizes as (
    select
        *,
        quantile_disc(own_size, 0.5) over (
            partition by filer order by quarter rows between 4 preceding and 4 following exclude current row
        ) as usual_size,
        median(own_size) over (partition by sector, quarter) as market_size
    from sizes
),

wide_ranging as (
    select
        filer,
        line,
        item
    from figures
    group by all
    having max(yearly) >= 200 * min(yearly)
),

compared as (
    select
        figures.*,
        count(*) over nearby as neighbours,
        figures.yearly / quantile_disc(figures.yearly, 0.5) over nearby as multiple
    from figures
    inner join wide_ranging using (filer, line, item)
    window nearby as (
        partition by figures.filer, figures.line, figures.item
        order by figures.quarter rows between 4 preceding and 4 following exclude current row
    )
),

suspects as (
    select
        compared.filer,
        compared.quarter,
        compared.line,
        compared.item,
        'is about ' || {{ amount('compared.multiple') }} || ' times its level in nearby returns' as evidence
    from compared
    inner join usual_sizes as sizes using (filer, quarter)
    -- A small item may leap by chance, but not to several times the size of the company.
    where
        compared.multiple >= 200 and compared.yearly >= 3 * sizes.usual_size
        and (compared.neighbours >= 3 or sizes.own_size >= sizes.market_size / 30)

    union all

    select
        compared.filer,
        compared.quarter,
        compared.line,
        compared.item,
        'is about 1/' || {{ amount('1 / compared.multiple') }} || ' of its level in nearby returns' as evidence
    from compared
    inner join usual_sizes as sizes using (filer, quarter)
    -- Equity or a result can truly vanish, and hiding that would hide a failure. The whole company cannot.
    where
        compared.multiple <= 1 / 200
        and (
            compared.neighbours >= 3 and compared.item in ('total_assets', 'required_capital')
            or sizes.own_size <= sizes.usual_size / 200 and sizes.items > 1
            and (compared.neighbours >= 3 or sizes.own_size < sizes.market_size / 30)
        )
),

-- A first return has no neighbours, but a whole market's claims cannot dwarf its premium.
market_faults as (
    select
        figures.sector,
        figures.quarter,
        figures.line,
        figures.item
    from figures
    inner join {{ ref('int_returns') }} as returns using (filer, quarter, line)
    left join suspects using (filer, quarter, line, item)
    group by all
    having count(*) filter (
        where suspects.evidence is not null
        or figures.kind = 'claims' and returns.gross_written_premium > 0
        and figures.value > 50 * returns.gross_written_premium
    ) >= greatest(3, count(*) / 2)
),

findings as (
    select
        figures.*,
        coalesce(suspects.evidence, 'is in a period whose figures seem to be in another unit') as evidence
    from figures
    left join suspects using (filer, quarter, line, item)
    left join market_faults using (sector, quarter, line, item)
    where suspects.evidence is not null or market_faults.item is not null
)

select
    filer,
    quarter,
    line,
    item,
    'wrong_unit' as rule,
    {{ words('item') }}
    || ' of '
    || {{ amount('value') }}
    || ' '
    || evidence
    || '. Please confirm the unit.' as message,
    source
from findings
