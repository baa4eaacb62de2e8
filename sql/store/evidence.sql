{# Returns: rows of evidence for Python: the constants, and those that are asked for.
     terms       all their evidence; of `vocabularies`, only one row for each value
     features    their spellings, all as the part 'spelling'
     among       if given, only these values and normalised spellings
   The revision and the labels come with them as values, from the same snapshot. #}
{% set columns = "e.term, e.value, NULL, e.normalised, e.k, e.evidence, e.zeros, e.shared, e.mean, e.scale" | sql %}
{% macro wanted(part, numbers, condition, key=none) %}
{% if numbers %}
UNION ALL
SELECT '{{ part | sql }}', {{ columns }} FROM {{ evidence }} AS e
WHERE {{ condition | sql }} AND e.term IN ({{ numbers | join }})
{% if among is not none and key %}
    AND {{ d.index_key(key | sql) }} IN ({% for x in among %}{{ d.index_key(x | text) }}, {% endfor %}NULL)
{% endif %}
{% endif %}
{% endmacro %}
{% if definition %}
{{ d.with_once() }} sqlnb_evidence AS {{ d.materialized() }}({{ d.once(definition, "sqlnb_evidence") }})
{% endif %}
SELECT e.part, {{ columns }} FROM {{ evidence }} AS e WHERE e.part = 'constant'
{{ wanted("base", terms, "e.part = 'base'") }}
{{ wanted("count", terms, "e.part = 'count' AND e.evidence IS NOT NULL", "e.value") }}
{{ wanted("count", vocabularies, "e.part = 'count' AND e.shared IS NOT NULL", "e.value") }}
{{ wanted("spelling", features, "e.normalised IS NOT NULL", "e.normalised") }}
UNION ALL
SELECT e.part, NULL, COALESCE(e.label, e.value), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM {{ state }} AS e
WHERE e.part = 'class' OR (e.part = 'model' AND e.feature = 'revision')
