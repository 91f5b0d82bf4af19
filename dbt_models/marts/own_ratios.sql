-- A formula arrives as data: its steps, in the order in which a calculator with a stack takes them.
with steps as (select * from {{ source('inputs', 'formula_steps') }}),

run as (select * from {{ source('inputs', 'run') }}),

statements as (
    select * from {{ ref('int_statements') }}
    where exists (select 1 from steps)
),

-- A formula takes all of its flows on one basis. Balances and twelve-month ratios serve on either.
operands as (
    select
        figures.insurer,
        figures.quarter,
        figures.line,
        figures.item as operand,
        figures.value,
        false as is_ratio,
        unnest(case when items.is_flow then [figures.is_annualised] else [false, true] end) as is_annualised
    from ({{ item_rows('statements') }}) as figures
    inner join {{ ref('items') }} as items using (item)
    where figures.item in (select steps.operand from steps)

    union by name

    select
        insurer,
        quarter,
        line,
        ratio as operand,
        raw_value / 100 as value,
        true as is_ratio,
        premium_item,
        unnest(case when is_annualised then [true] else [false, true] end) as is_annualised
    from {{ ref('shipped_ratios') }}
    where ratio in (select steps.operand from steps)
),

on_line as (
    select distinct operands.operand
    from operands
    inner join run using (line)
),

-- A formula is on the run's line if that line has all that it names, and otherwise on the whole company.
formulas as (
    select
        steps.ratio,
        list(
            { 'position': steps.position, 'operation': steps.operation, 'number': steps.number }
            order by steps.position
        ) as program,
        count(steps.operand) as operand_count,
        case
            when count(on_line.operand) = operand_count then any_value(run.line)
            else 'total'
        end as line
    from steps
    cross join run
    left join on_line on steps.operand = on_line.operand
    group by steps.ratio
),

filled as (
    select
        operands.insurer,
        operands.quarter + steps.quarters_back as quarter,
        formulas.line,
        steps.ratio,
        operands.is_annualised,
        any_value(formulas.program) as program,
        max(operands.premium_item) as premium_item,
        map(list(steps.position), list(operands.value)) as figures
    from steps
    inner join formulas using (ratio)
    inner join operands on steps.operand = operands.operand and (formulas.line = operands.line or operands.is_ratio)
    -- Last year's figures alone make no return for this year.
    semi join statements
        on operands.insurer = statements.insurer and operands.quarter + steps.quarters_back = statements.quarter
    group by all
    having count(*) = any_value(formulas.operand_count)
),

calculated as (
    select
        * exclude (program, figures),
        100 * list_reduce(  -- noqa: PRS, AL03
            program,
            lambda stack, step: case
                when step.operation = 'figure' then [figures[step.position]] || stack
                when step.operation = 'number' then [step.number] || stack
                when step.operation = 'abs' then [abs(stack[1])] || stack[2:]
                when stack[1] is null or stack[2] is null then [null] || stack[3:]
                when step.operation = 'add' then [stack[2] + stack[1]] || stack[3:]
                when step.operation = 'subtract' then [stack[2] - stack[1]] || stack[3:]
                when step.operation = 'multiply' then [stack[2] * stack[1]] || stack[3:]
                when step.operation = 'divide' then [case when stack[1] > 0 then stack[2] / stack[1] end] || stack[3:]
                when step.operation = 'min' then [least(stack[2], stack[1])] || stack[3:]
                when step.operation = 'max' then [greatest(stack[2], stack[1])] || stack[3:]
            end,
            []::double[]
        )[1] as raw_value
    from filled
)

select
    *,
    case when is_annualised then 'year to date' else 'trailing twelve months' end as basis
from calculated
where isfinite(raw_value)
qualify row_number() over (partition by insurer, quarter, ratio order by is_annualised) = 1
