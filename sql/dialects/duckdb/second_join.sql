{# A column of many strings in the wide shape. Each row is joined by its cell as it is spelled, and only one that finds
   nothing is normalised and joined again. The subquery of match/normalise.sql would normalise them all, and hold
   them in memory. #}
{% from "match/normalise.sql" import stored_spellings %}

{# Whether a cell of this `column` is normalised by its value. #}
{% macro by_value(column, evidence, feature) -%}
{% set is_string = column.is_string %}
({{ d.strings_by_value(stored_spellings(evidence, feature), evidence, feature) }}
    {%- if is_string is false %} OR TRUE{% elif is_string is not true %} OR NOT {{ is_string }}{% endif %})
{%- endmacro %}

{# The JOIN that follows `first`. `values` is the same SELECT of value and `columns` that that one reads.
   `by_value` is the name of the row's cell that has the condition above. #}
{% macro join(values, evidence, feature, columns, first, alias, x, by_value) -%}
{% set select %}
SELECT s.normalised{% for name in columns %}, w.{{ name }}{% endfor %}

FROM (
    SELECT s.normalised, {{ d.only_value() }} AS value FROM {{ stored_spellings(evidence, feature) }}
    GROUP BY s.normalised
) AS s
JOIN ({{ values }}) AS w ON w.value = s.value
{% endset %}
LEFT JOIN ({{ select }}) AS {{ alias }}
    ON {{ alias }}.normalised
        = CASE WHEN {{ first }}.value IS NULL THEN {{ d.as_text(d.normalise(x, ("r." ~ by_value) | sql)) }} END
{%- endmacro %}
