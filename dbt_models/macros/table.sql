{# DuckDB replaces a table in one step. dbt's own way, by renaming, takes as long as a small market's SQL.
   This one runs no hooks and makes no indexes or grants, since no model has any. #}
{% materialization table, adapter='duckdb' %}
    {% set existing = load_cached_relation(this) %}
    {% if existing and not existing.is_table %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}
    {% call statement('main', auto_begin=false) %}
        create or replace table {{ this }} as {{ sql }}
    {% endcall %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
