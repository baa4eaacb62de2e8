{# Returns: how many documents each label has in a column, under a NULL value. An empty one counts; NULL does not. #}
{% from "common/formulas.sql" import no_moments %}
SELECT {{ number }} AS term, {{ d.null(Family.TEXT) }} AS value, r.label, {{ d.as_double("SUM(r.w)" | sql) }} AS n,
    {{ no_moments() }}
FROM ({{ rows }}) AS r
WHERE {{ document }} IS NOT NULL
GROUP BY r.label
