{# Returns: the `columns` of a model's state from `relation`, with NULL for those that are not `present` there. #}
SELECT
{% for name, family in columns.items() %}
    {% set column = name | sql %}
    {{ between(loop, ", ") }}
        {%- if name in present %}r.{{ column }}{% else %}{{ d.null(family) }}{% endif %} AS {{ column }}
{% endfor %}
FROM {{ relation }} AS r
