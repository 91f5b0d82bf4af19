{# The shipped ratios and the user's own. #}
{% macro every_ratio_definition() -%}
    (
        select * from {{ ref('ratio_definitions') }}
        union all by name
        select * from {{ source('inputs', 'own_ratio_definitions') }}
    )
{%- endmacro %}

{# Rows of int_statements, as a row for each item that has a value. #}
{% macro item_rows(statements) -%}
    select * from {{ statements }}
    unpivot (value for item in (columns(* exclude (insurer, quarter, line, basis, is_annualised))))
{%- endmacro %}
