with names as (
    select
        returns.filer,
        min(returns.quarter) as first_quarter,
        max(returns.quarter) as last_quarter,
        arg_min(returns.source, (returns.quarter, returns.line)) as source,
        list(distinct returns.quarter) as quarters,
        bool_or(register.filer is not null) as is_registered
    from {{ ref('int_returns') }} as returns
    left join {{ ref('stg_register') }} as register using (filer)
    group by returns.filer
),

everyone as (
    select * from names
    union all by name
    select
        register.filer,
        true as is_registered,
        []::int[] as quarters
    from {{ ref('stg_register') }} as register
    anti join names using (filer)
    where register.filer in (
        select own.insurer from {{ source('inputs', 'register') }} as own
        where own.is_own
    )
),

-- Legal forms and trade words are shared by everyone, so only the rest of a name is compared.
stems as (
    select
        everyone.*,
        businesses.name,
        businesses.sector,
        ltrim(regexp_replace(
            lower(strip_accents(businesses.name)),
            '\b(the|insurance|assurance|company|co|ltd|limited|plc|inc|n\.?v|s\.?a|of)\b|[^\pL\pN]', '', 'g'
        ), '0') as stem,
        ltrim(regexp_replace(businesses.name, '\D', '', 'g'), '0') as digits
    from everyone
    inner join {{ source('inputs', 'businesses') }} as businesses on everyone.filer = businesses.insurer
),

-- Two names in the same period are two insurers, however alike.
pairs as (
    select
        unknown.filer,
        unknown.first_quarter as quarter,
        unknown.source,
        known.name as suggestion,
        least(
            damerau_levenshtein(unknown.stem, known.stem) / greatest(length(unknown.stem), length(known.stem), 1),
            damerau_levenshtein(lower(unknown.name), lower(known.name)) * 3 / length(known.name)
        ) as distance
    from stems as unknown
    inner join stems as known on unknown.digits = known.digits and unknown.filer != known.filer
    where
        not unknown.is_registered and unknown.sector = known.sector
        and (known.is_registered or known.first_quarter < unknown.first_quarter)
        and not list_has_any(unknown.quarters, known.quarters)
)

select
    filer,
    quarter,
    'total' as line,
    null::varchar as item,
    'similar_name' as rule,
    'this name is not in the register and resembles "' || suggestion
    || '". If they are one insurer, add it as an alias. Until then they are kept apart.' as message,
    source,
    suggestion as suggested_insurer
from pairs
where distance <= 0.2
qualify row_number() over (partition by filer order by distance, suggestion) = 1
