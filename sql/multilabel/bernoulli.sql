{# The formulas of smooth/bernoulli.sql with the label, less those in the rest. What a token's absence adds depends on
   both its count in all rows and the label, so every token has a count with every label. #}
{% from "common/formulas.sql" import log_of, smoothed, zeros_of %}
{% from "multilabel/rest.sql" import rest, with_every_label %}
{% set every_row = target_kind.every_row %}

{# For a token that is in `n` of the label's documents, and in `others` of the rest's. #}
{% macro _difference(of, n, others) -%}
({{ of(smoothed(n, "b.documents", "2", "b.alpha")) }} - {{ of(smoothed(others, "b.rest_documents", "2", "b.alpha")) }})
{%- endmacro %}
{% macro _present(of) %}{{ _difference(of, "b.n", "b.rest") }}{% endmacro %}
{% macro _absent(of) -%}
{{ _difference(of, rest("b.documents", "b.n"), rest("b.rest_documents", "b.rest")) }}
{%- endmacro %}

{% macro of_counts(seen) %}
SELECT
    b.term, b.value, b.label, b.n, b.weight,
    b.is_label * ({{ _present(log_of) }} - {{ _absent(log_of) }}) AS evidence,
    b.is_label * ({{ _present(zeros_of) }} - {{ _absent(zeros_of) }}) AS zeros, 0 AS shared
FROM (
    SELECT
        c.term AS term, c.value AS value, c.label AS label, c.n AS n, c.alpha AS alpha, c.weight AS weight,
        CASE WHEN c.label = {{ every_row | text }} THEN 0 ELSE 1 END AS is_label,
        {{ rest("c.overall", "c.n") }} AS rest,
        COALESCE(k.n, 0) AS documents, {{ rest("a.n", "COALESCE(k.n, 0)") }} AS rest_documents
    FROM {{ with_every_label(seen, every_row) }} AS c
    LEFT JOIN sqlnb_state AS k ON k.part = 'count' AND k.term = c.term AND k.label = c.label
    LEFT JOIN sqlnb_state AS a ON a.part = 'count' AND a.term = c.term AND a.k < 0
) AS b
{% endmacro %}

{% macro of_totals() %}
    CASE WHEN b.documents + b.alpha > 0 THEN b.alpha ELSE 1 END AS numerator,
    CASE WHEN b.documents + b.alpha > 0 THEN b.documents + 2 * b.alpha ELSE 2 END AS denominator,
    0 AS evidence, 0 AS zeros
{% endmacro %}

{# Returns: term, label, k, evidence, zeros: the constants. Tokens with the same two counts are taken together, and
   those that the settings call 'unlisted' have none. #}
{% macro all_absent() %}
SELECT
    b.term, MAX(b.label) AS label, b.k, MAX(b.weight) * SUM(b.tokens * {{ _absent(log_of) }}) AS evidence,
    SUM(b.tokens * {{ _absent(zeros_of) }}) AS zeros
FROM (
    SELECT
        b.term, b.label, b.k, b.weight, b.alpha, b.documents,
        {{ rest("b.all_documents", "b.documents") }} AS rest_documents,
        c.n AS n, {{ rest("c.overall", "c.n") }} AS rest, CASE WHEN c.overall > 0 THEN c.tokens
            ELSE c.tokens + b.unlisted END AS tokens
    FROM sqlnb_totals AS b
    JOIN (
        SELECT c.term, c.k, c.n, c.overall, {{ d.as_double("COUNT(*)" | sql) }} AS tokens
        FROM (
            SELECT c.term, c.k, c.n, MAX(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }}) AS overall
            FROM {{ values }} AS c
            WHERE c.part = 'count' AND c.evidence IS NOT NULL
        ) AS c
        GROUP BY c.term, c.k, c.n, c.overall
    ) AS c ON c.term = b.term AND c.k = b.k
    WHERE b.kind = 'bernoulli'
) AS b
GROUP BY b.term, b.k
{% endmacro %}
