{# The evidence of combinations of columns: ln(1 + n / (alpha * expected)), less its mean over the labels.
   `expected` is the label's share of the rows, so a rare combination says little and an unseen one nothing.
   Where a value ends in ' | given', it is the label's smoothed share of the rows that have `given`, so the
   term adds only what those columns do not tell. The base's fraction is P(value | label), smoothed alike. #}

{% macro of_counts(seen) %}
{% set bar = " | " | text %}
{% set given %}c.term, {{ d.text_key("c.given" | sql) }}{% endset %}
SELECT
    c.term, c.value, c.label, c.n, c.weight, c.evidence, 0 AS zeros,
    -SUM(c.evidence / c.classes) OVER (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }}) AS shared
FROM (
    SELECT
        c.*, k.classes,
        {{ d.ln() }}(1 + c.n / (c.alpha * (
            (SUM(c.n) OVER (PARTITION BY {{ given }}, k.k) + c.alpha * k.share)
            / (SUM(c.n) OVER (PARTITION BY {{ given }}) + c.alpha)
        ))) AS evidence
    FROM (
        SELECT c.*, SUBSTR(c.value, {{ d.find(bar, d.concat(["c.value" | sql, bar])) }}) AS given FROM {{ seen }} AS c
    ) AS c
    JOIN (
        SELECT k.label, k.k, k.n / SUM(k.n) OVER () AS share, COUNT(*) OVER () AS classes
        FROM sqlnb_state AS k
        WHERE k.part = 'class'
    ) AS k ON k.label = c.label
) AS c
{% endmacro %}

{% macro of_totals() %}
    b.alpha * b.share AS numerator, b.n + b.size * b.alpha * b.share AS denominator, 0 AS evidence, 0 AS zeros
{% endmacro %}
