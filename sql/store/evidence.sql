{# Returns: rows of evidence for Python: the constants, and those that are asked for.
     terms       all their evidence; of `vocabularies`, only one row for each value
     counted     those of `terms` whose counts come too
     features    their spellings, all as the part 'spelling'
     among       if given, only these values and normalised spellings
   The revision and the labels come with them as values, from the same snapshot. #}
{% set columns -%}
e.term, e.value, e.normalised, e.k, e.evidence, e.zeros, e.shared, e.mean, e.scale,
    CASE WHEN e.term IN ({{ (counted or [-1]) | join }}) THEN e.n END
{%- endset %}
{% macro wanted(condition, numbers, key=none) -%}
{% if numbers %}
{{ condition | sql }} AND e.term IN ({{ numbers | join }})
{% if among is not none and key %}
    AND {{ d.index_key(key | sql) }} IN ({% for x in among %}{{ d.index_key(x | text) }}, {% endfor %}NULL)
{% endif %}
{% endif %}
{%- endmacro %}
{% set conditions = [
    "e.part = 'constant'" | sql,
    wanted("e.part = 'base'", terms),
    wanted("e.part = 'count' AND e.evidence IS NOT NULL", terms, "e.value"),
    wanted("e.part = 'count' AND e.shared IS NOT NULL", vocabularies, "e.value"),
] | select | list %}
{% if definition %}
{{ d.with_once() }} sqlnb_evidence AS {{ d.materialized() }}({{ d.once(definition, "sqlnb_evidence") }})
{% endif %}
{# Stored rows are found by the index, one condition at a time. A definition may be planned anew for each mention. #}
{% for condition in ([conditions | join(" OR ")] if definition else conditions) %}
{{ between(loop, "UNION ALL ") }}SELECT e.part, {{ columns }} FROM {{ evidence }} AS e WHERE {{ condition }}
{% endfor %}
{% if features %}
UNION ALL
SELECT 'spelling', {{ columns }} FROM {{ evidence }} AS e
WHERE {{ wanted("e.normalised IS NOT NULL", features, "e.normalised") }}
{% endif %}
UNION ALL
SELECT e.part, NULL, COALESCE(e.label, e.value), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM {{ state }} AS e
WHERE e.part = 'class' OR (e.part = 'model' AND e.feature = 'revision')
