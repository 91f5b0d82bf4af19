{% macro declared_columns(table) -%}
    {%- for column in table.columns.values() -%}
        "{{ column.name }}" {{ column.data_type }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}

{# Fills the sources with a small simulated market, so that dbt builds with nothing else at hand. #}
{% macro load_sample() %}
    {% if execute and target.name == 'sample' %}
        create schema if not exists inputs;

        {% for table in graph.sources.values() %}
            create or replace table inputs.{{ table.name }} ({{ declared_columns(table) }});
        {% endfor %}

        insert into inputs.figures by name
        select
            insurer,
            4 * period[:4]::int + period[-1]::int - 1 as quarter,
            'total' as line,
            item,
            value,
            false as is_nil,
            'ytd' as basis,
            'simulated-returns.csv' as source
        from read_csv('sample/simulated-returns.csv')
        unpivot (value for item in (columns(* exclude (insurer, period))));

        insert into inputs.businesses by name
        select distinct insurer, insurer as name, 'general' as sector, false as is_life from inputs.figures;

        insert into inputs.calendar by name
        select distinct quarter, true as is_full from inputs.figures;

        insert into inputs.run by name
        select max(quarter) as as_of, 'supervisory' as method, 'total' as line, 100 as minimum from inputs.figures;

        insert into inputs.absolute_tests by name
        select 'net_premium_to_equity' as ratio, '-inf' as low, 300 as high;
    {% endif %}
{% endmacro %}
