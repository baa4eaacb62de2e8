{# Returns: the input's `columns`, with a prediction in each blank cell of the `target`, and the `probability` of those.
   Reads:   `prediction`, a SELECT of each column as kept<i>, of is_blank and of any `ordinal`. #}
{% set is_filled = "r.is_blank = 1 AND r.prediction IS NOT NULL" | sql %}
{% set old = columns.index(probability) if probability in columns else none %}
{% set chance -%}
CASE WHEN {{ is_filled }} THEN r.probability
    {%- if old is not none %} WHEN r.is_blank = 0 THEN r.earlier{% endif %} END AS {{ probability | name }}
{%- endset %}
SELECT
{% for name in columns %}
    {{ between(loop, ", ") }}
    {%- if name == target %}
    CASE WHEN {{ is_filled }} THEN {{ label }} ELSE r.kept{{ loop.index0 }} END AS {{ name | name }}
    {% elif name == probability %}{{ chance }}
    {% else %}r.kept{{ loop.index0 }} AS {{ name | name }}
    {% endif %}
{% endfor %}
{% if old is none %}
    , {{ chance }}
{% endif %}
FROM (
{{ prediction }}
) AS r
{% if ordinal %}
ORDER BY r.ordinal ASC
{% endif %}
