{# Returns: how often each value of some columns comes with each label.
   One GROUP BY counts the combinations in each pack of columns; each column's counts are then summed out of those. #}
{% from "formulas.sql" import no_moments %}
{% set combinations -%}
({{ d.group_packs(rows, packs, ("SUM(r.w)" if weighted else "COUNT(*)") | sql, floats) }})
{%- endset %}
{% if terms | length == 1 %}
SELECT {{ terms[0] }} AS term, {{ texts[0] }} AS value, r.label, {{ d.as_double("r.n" | sql) }} AS n, {{ no_moments() }}
FROM {{ combinations }} AS r
WHERE {{ texts[0] }} IS NOT NULL
{% else %}
SELECT c.term, c.value, c.label, {{ d.as_double("SUM(c.n)" | sql) }} AS n, {{ no_moments() }}
FROM ({{ d.unpivot(combinations, ["r.label" | sql, "r.n" | sql], terms, {"value": texts}) }}) AS c
WHERE c.value IS NOT NULL
GROUP BY c.term, c.value, c.label
{% endif %}
