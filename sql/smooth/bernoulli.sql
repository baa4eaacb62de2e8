{# The Bernoulli model. A token adds what changes when it is present, ln p - ln(1 - p), where p is its smoothed share
   of the class's documents. The term's constant is the score with every token absent. #}
{% from "common/formulas.sql" import log_of, smoothed, zeros_of %}
{% macro _logit(of, n) %}({{ of(smoothed(n, "b.documents", "2", "b.alpha")) }} - {{ _absent(of, n) }}){% endmacro %}
{% macro _absent(of, n) %}{{ of(smoothed("(b.documents - " ~ n ~ ")", "b.documents", "2", "b.alpha")) }}{% endmacro %}

{% macro of_counts(seen) %}
SELECT
    b.term, b.value, b.label, b.n, b.weight,
    {{ _logit(log_of, "b.n") }} - {{ _logit(log_of, "0") }} AS evidence,
    {{ _logit(zeros_of, "b.n") }} - {{ _logit(zeros_of, "0") }} AS zeros, 0 AS shared
FROM (
    SELECT c.*, COALESCE(k.n, 0) AS documents
    FROM {{ seen }} AS c
    LEFT JOIN sqlnb_state AS k ON k.part = 'count' AND k.term = c.term AND k.label = c.label
) AS b
{% endmacro %}

{% macro of_totals() %}
    CASE WHEN b.documents + b.alpha > 0 THEN b.alpha ELSE 1 END AS numerator,
    CASE WHEN b.documents + b.alpha > 0 THEN b.documents + 2 * b.alpha ELSE 2 END AS denominator,
    {{ _logit(log_of, "0") }} AS evidence, {{ _logit(zeros_of, "0") }} AS zeros
{% endmacro %}

{# Returns: term, label, k, evidence, zeros: the constants. Tokens of one count in a class are taken together. #}
{% macro all_absent() %}
SELECT
    b.term, MAX(b.label) AS label, b.k,
    MAX(b.weight) * (
        MAX(b.size * {{ _absent(log_of, "0") }})
        + COALESCE(SUM(c.tokens * ({{ _absent(log_of, "c.n") }} - {{ _absent(log_of, "0") }})), 0)
    ) AS evidence,
    COALESCE(SUM(c.tokens * {{ _absent(zeros_of, "c.n") }}), 0) AS zeros
FROM sqlnb_totals AS b
LEFT JOIN (
    SELECT c.term, c.k, c.n, {{ d.as_double("COUNT(*)" | sql) }} AS tokens
    FROM {{ values }} AS c
    WHERE c.part = 'count' AND c.evidence IS NOT NULL
    GROUP BY c.term, c.k, c.n
) AS c ON c.term = b.term AND c.k = b.k
WHERE b.kind = 'bernoulli'
GROUP BY b.term, b.k
{% endmacro %}
