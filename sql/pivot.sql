{# Returns: one term's weights with a column for each class: a row for each value, as `key` gives it,
   or without a key one row of its constants. `relative` takes the first class's weight from the others. #}
{% macro of_class(field, k) %}MAX(CASE WHEN w.label = {{ labels[k] | text }} THEN w.{{ field | sql }} END){% endmacro %}
{% set pivoted %}
SELECT {% if key %}{{ key }} AS value, {% endif %}
{%- for field, k, name in columns %}{{ between(loop, ",") }}
    {{ of_class(field, k) }}{% if relative and field == "weight" %} - {{ of_class(field, 0) }}{% endif %} AS {{ name }}
{%- endfor %}

FROM {{ weights }} AS w
{% if key %}
WHERE w.term = {{ term }} AND w.value IS NOT NULL
GROUP BY {{ key }}
{% elif value is none %}
WHERE w.term = {{ term }} AND w.value IS NULL
{% else %}
WHERE w.term = {{ term }} AND w.value = {{ value | text }}
{% endif %}
{% endset %}
{{ d.many(pivoted) if key else pivoted }}
