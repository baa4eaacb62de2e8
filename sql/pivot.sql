{# Returns: one term's weights with a column for each class: a row for each value, as `key` gives it,
   or without a key one row of its constants. `relative` takes the first class's weight from the others.
   A CASE for each class is quadratic in the classes, so an engine with lists gathers many into one, and indexes it. #}
{% set by_list = d.ordered_list is defined and labels | length > 8 %}
{% set places = {} %}
{% for label in labels | sort(case_sensitive=true) %}{% do places.update({label: loop.index}) %}{% endfor %}
{% macro of_class(field, k) -%}
{% if by_list %}w.{{ field | sql }}[{{ places[labels[k]] }}]{% else %}MAX(CASE WHEN w.label = {{ labels[k] | text }} THEN w.{{ field | sql }} END){% endif %}
{%- endmacro %}
{% set rows %}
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
{% set pivoted %}
SELECT {% if key %}{{ "w.value" | sql if by_list else key }} AS value, {% endif %}
{%- for field, k, name in columns %}{{ between(loop, ",") }}
    {{ of_class(field, k) }}{% if relative and field == "weight" %} - {{ of_class(field, 0) }}{% endif %} AS {{ name }}
{%- endfor %}

{% if by_list %}
FROM (
    SELECT {% if key %}{{ key }} AS value, {% endif %}
    {%- for field in columns | map("first") | unique %}{{ between(loop, ", ") }}{{ d.ordered_list("w." ~ field, "w.label") }} AS {{ field | sql }}{% endfor %}

    {{ rows }}
) AS w
{% else %}
{{ rows }}
{% endif %}
{% endset %}
{{ d.many(pivoted) if key else pivoted }}
