{# Returns: all of a model's counts: part, term, value, label, n, mean, m2, peak.
   Reads:   `classes` and `terms`, SELECTs from count/. Their labels are turned into text only here, once a group.
   It is one statement, so every count comes from one snapshot. #}
{% if once %}
{% set source %}
{% call(relation) scan(once.relation, d.barrier()) %}
SELECT {{ once.columns | join }} FROM {{ relation }} AS src
{% endcall %}
{% endset %}
{{ d.with_once() }} sqlnb_source AS {{ d.materialized() }}(
{{ d.once(source, "sqlnb_source") }}
)
{% endif %}
SELECT
    {{ d.as_text("c.part" | sql) }} AS part, {{ d.as_integer("c.term" | sql) }} AS term, c.value, c.label,
    {{ d.as_double("c.n" | sql) }} AS n, c.mean, c.m2, {{ d.null(Family.FLOAT) }} AS peak
FROM (
{% if classes %}
{{ classes }}
UNION ALL
{% endif %}
SELECT 'count' AS part, r.term, r.value, {{ label }} AS label, r.n, r.mean, r.m2
FROM (
{{ d.union(terms) }}
) AS r
) AS c
{# As two conditions, an engine would test the text of the label in every row of the table. #}
WHERE CASE WHEN c.label IS NOT NULL OR c.part = 'skipped' THEN c.n END > 0
