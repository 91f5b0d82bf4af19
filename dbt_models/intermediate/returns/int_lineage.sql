with recursive chain as (
    select distinct
        filer,
        filer as insurer,
        0 as steps
    from {{ ref('int_returns') }}

    union all

    select
        chain.filer,
        register.successor,
        chain.steps + 1 as steps
    from chain
    inner join {{ ref('stg_register') }} as register on chain.insurer = register.filer
    where register.successor is not null
),

ends as (
    select
        filer,
        arg_max(insurer, steps) as insurer
    from chain
    group by filer
)

select
    ends.filer,
    ends.insurer,
    own.successor,
    own.joined,
    own.ytd_includes_predecessor,
    survivor.exited,
    coalesce(survivor.is_reinsurer, false) as is_reinsurer,
    businesses.name,
    businesses.sector,
    businesses.is_life
from ends
inner join {{ source('inputs', 'businesses') }} as businesses on ends.insurer = businesses.insurer
left join {{ ref('stg_register') }} as own on ends.filer = own.filer
left join {{ ref('stg_register') }} as survivor on ends.insurer = survivor.filer
