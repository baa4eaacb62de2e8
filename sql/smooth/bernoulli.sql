{# Returns: the Bernoulli model, in the parts that methods.sql describes.
   A token's evidence is what changes when it is present, ln p - ln(1 - p), where p is its smoothed share of the
   class's documents. The term's constant, whose denominator is NULL, is the score with every token absent. #}
{% from "common/formulas.sql" import known_values, log_of, no_value, smoothed, zeros_of %}
{% macro logit(of, n) %}({{ of(smoothed(n, "p.documents", "2", "p.alpha")) }} - {{ absent(of, n) }}){% endmacro %}
{% macro absent(of, n) %}{{ of(smoothed("(p.documents - " ~ n ~ ")", "p.documents", "2", "p.alpha")) }}{% endmacro %}
{% macro with_documents(relation) %}
    SELECT p.*, COALESCE(k.n, 0) AS documents
    FROM {{ relation | sql }} AS p
    LEFT JOIN {{ state }} AS k ON k.part = 'count' AND k.value IS NULL AND k.term = p.term AND k.label = p.label
{% endmacro %}
{% include "smooth/seen.sql" %},
sqlnb_unseen AS ({{ with_documents("sqlnb_classes") }}),
sqlnb_present AS ({{ with_documents("sqlnb_seen") }} WHERE p.label IS NOT NULL)
SELECT
    p.term, {{ no_value() }}, p.label,
    CASE WHEN p.documents + p.alpha > 0 THEN p.alpha ELSE 1 END AS numerator,
    CASE WHEN p.documents + p.alpha > 0 THEN p.documents + 2 * p.alpha ELSE 2 END AS denominator,
    {{ logit(log_of, "0") }} AS evidence, {{ logit(zeros_of, "0") }} AS zeros
FROM sqlnb_unseen AS p
UNION ALL
{{ known_values() }}
UNION ALL
SELECT
    p.term, p.value, p.label, p.n AS numerator, 0 AS denominator,
    {{ logit(log_of, "p.n") }} - {{ logit(log_of, "0") }} AS evidence,
    {{ logit(zeros_of, "p.n") }} - {{ logit(zeros_of, "0") }} AS zeros
FROM sqlnb_present AS p
UNION ALL
SELECT
    p.term, {{ no_value() }}, p.label, 0 AS numerator, {{ d.null(Family.FLOAT) }} AS denominator,
    SUM(p.evidence) AS evidence, {{ d.as_integer("SUM(p.zeros)" | sql) }} AS zeros
FROM (
    SELECT p.term, p.label, p.size * {{ absent(log_of, "0") }} AS evidence, 0 AS zeros FROM sqlnb_unseen AS p
    UNION ALL
    SELECT
        p.term, p.label,
        {{ absent(log_of, "p.n") }} - {{ absent(log_of, "0") }} AS evidence, {{ absent(zeros_of, "p.n") }} AS zeros
    FROM sqlnb_present AS p
) AS p
GROUP BY p.term, p.label
