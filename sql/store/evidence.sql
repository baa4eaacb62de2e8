{# Returns: rows of smooth/evidence.sql for Python: the constants, and those that are asked for.
     terms       all their evidence; of `vocabularies`, only the row of each value
     features    their spellings
     among       if given, only these values and normalised spellings
   The revision comes with them, from the same snapshot. #}
{% macro wanted(part, numbers, condition="") %}
{% if numbers %}
UNION ALL
SELECT {{ columns }} FROM {{ evidence }} AS e
WHERE e.part = {{ part | text }} AND e.term IN ({{ numbers | join }}){{ condition | sql }}
{% if among is not none and part != "base" %}
    AND {{ d.index_key("e.value" | sql) }} IN ({% for x in among %}{{ d.index_key(x | text) }}, {% endfor %}NULL)
{% endif %}
{% endif %}
{% endmacro %}
{% set columns = "e.part, e.term, e.value, e.known, e.k, e.evidence, e.zeros, e.mean, e.scale" | sql %}
{% if definition %}
{{ d.with_once() }} sqlnb_evidence AS {{ d.materialized() }}({{ d.once(definition, "sqlnb_evidence") }})
{% endif %}
SELECT {{ columns }} FROM {{ evidence }} AS e WHERE e.part = 'constant'
{{ wanted("base", terms) }}
{{ wanted("evidence", terms) }}
{{ wanted("evidence", vocabularies, " AND e.k < 0") }}
{{ wanted("spelling", features) }}
UNION ALL
SELECT s.part, NULL, s.value, s.label, NULL, NULL, NULL, NULL, NULL
FROM {{ state }} AS s
WHERE s.part = 'class' OR (s.part = 'model' AND s.feature = 'revision')
