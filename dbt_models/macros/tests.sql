{% test grain(model, columns) %}
    select {{ columns | join(', ') }} from {{ model }} group by all having count(*) > 1
{% endtest %}

{% test holds(model, condition) %}
    select * from {{ model }} where not ({{ condition }})
{% endtest %}
