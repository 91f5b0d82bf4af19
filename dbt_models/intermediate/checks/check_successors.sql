with returns as (
    select
        filer,
        sector,
        quarter,
        coalesce(max(total_assets), max(required_capital)) as size,
        coalesce(max(equity), max(available_capital)) as capital
    from {{ ref('int_returns') }}
    where not is_empty
    group by all
),

steps as (
    select
        *,
        lag(quarter) over history as previous_quarter,
        size - coalesce(lag(size) over history, 0) as size_gained,
        capital - coalesce(lag(capital) over history, 0) as capital_gained
    from returns
    window history as (partition by filer order by quarter)
),

leavers as (
    select
        filings.insurer as filer,
        coalesce(filings.latest_return, filings.first_quarter) as last_quarter,
        filings.source,
        filings.sector,
        returns.size,
        returns.capital
    from (
        select
            *,
            min(quarter) over (partition by insurer) as first_quarter
        from {{ ref('int_filings') }}
    ) as filings
    inner join {{ source('inputs', 'run') }} as run on filings.quarter = run.as_of
    left join returns on filings.insurer = returns.filer and filings.latest_return = returns.quarter
    where filings.returns_overdue > 0 and not filings.is_exited
),

-- A word that few names have says who is meant. One that many have says only what trade they are in.
words as (
    select *
    from (
        select distinct
            businesses.insurer as filer,
            businesses.sector,
            unnest(regexp_extract_all(lower(strip_accents(businesses.name)), '\pL{4,}')) as word
        from {{ source('inputs', 'businesses') }} as businesses
        semi join {{ ref('int_lineage') }} as lineage on businesses.insurer = lineage.filer
    )
    where word not in ('insurance', 'assurance', 'company', 'limited', 'general', 'mutual', 'health', 'life', 'micro')
    qualify count(*) over (partition by sector, word) <= 3
),

namesakes as (
    select distinct
        leavers.filer,
        theirs.filer as successor
    from leavers
    inner join words as own using (filer)
    inner join words as theirs on own.word = theirs.word and own.filer != theirs.filer
),

-- A new name, or an insurer that grew by a quarter or more, in its first return after the leaver's last.
candidates as (
    select
        leavers.filer,
        leavers.source,
        steps.filer as successor,
        businesses.name as successor_name,
        steps.quarter,
        steps.previous_quarter is null as is_new,
        namesakes.filer is not null as shares_name,
        coalesce(
            abs(steps.size_gained - leavers.size) <= 0.15 * leavers.size
            and abs(steps.capital_gained - leavers.capital) <= 0.15 * abs(leavers.capital),
            false
        ) as took_its_size
    from leavers
    inner join steps on leavers.sector = steps.sector and steps.quarter - leavers.last_quarter between 1 and 4
    inner join {{ source('inputs', 'businesses') }} as businesses on steps.filer = businesses.insurer
    left join namesakes on leavers.filer = namesakes.filer and steps.filer = namesakes.successor
    where
        steps.previous_quarter is null
        or steps.previous_quarter <= leavers.last_quarter and steps.size_gained >= steps.size / 5
)

select
    filer,
    quarter,
    'total' as line,
    null::varchar as item,
    'possible_successor' as rule,
    'this insurer stopped filing just as "' || successor_name || '" '
    || case when is_new then 'began' else 'grew' end
    || case when shares_name then ', and their names are alike' else ', with as much as it had on its books' end
    || '. If it was renamed or merged, give continues_as and from in the register.' as message,
    source,
    successor as suggested_insurer
from candidates
where shares_name or took_its_size
-- Among many insurers a likeness in size alone is often chance, so it counts only when there is no other.
qualify
    row_number() over (partition by filer order by shares_name desc, took_its_size desc, quarter asc, successor asc) = 1
    and (shares_name or count(*) over (partition by filer) = 1)
