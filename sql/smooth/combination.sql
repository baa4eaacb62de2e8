{# Returns: the evidence of combinations of columns, in the parts that methods.sql describes:
   ln(1 + n / (alpha * expected)), less its mean over the labels.
   `expected` is the label's share of the rows, so a rare combination says little and an unseen one nothing.
   Where a value ends in ' | given', it is the label's smoothed share of the rows that have `given`, so the
   term adds only what those columns do not tell. The fraction is P(value | label), smoothed alike. #}
{% from "common/formulas.sql" import no_label, no_value %}
{% set bar = " | " | text %}
{% set given %}c.term, {{ d.text_key("c.given" | sql) }}{% endset %}
{% include "smooth/seen.sql" %},
sqlnb_shares AS (
    SELECT k.label, k.n, k.n / SUM(k.n) OVER () AS share, COUNT(*) OVER () AS classes
    FROM {{ state }} AS k
    WHERE k.part = 'class'
),
sqlnb_lifts AS (
    SELECT c.term, c.value, c.label, c.n, c.classes, LN(1 + c.n / (c.alpha * c.expected)) AS evidence
    FROM (
        SELECT
            c.*, k.classes,
            (SUM(c.n) OVER (PARTITION BY {{ given }}, {{ d.text_key("c.label" | sql) }}) + c.alpha * k.share)
                / (SUM(c.n) OVER (PARTITION BY {{ given }}) + c.alpha) AS expected
        FROM (
            SELECT c.*, SUBSTR(c.value, {{ d.find(bar, d.concat(["c.value" | sql, bar])) }}) AS given
            FROM sqlnb_seen AS c
        ) AS c
        JOIN sqlnb_shares AS k ON k.label = c.label
    ) AS c
)
SELECT
    c.term, {{ no_value() }}, c.label, c.alpha * k.share AS numerator, k.n + c.size * c.alpha * k.share AS denominator,
    {{ 0 | double }} AS evidence, 0 AS zeros
FROM sqlnb_classes AS c
JOIN sqlnb_shares AS k ON k.label = c.label
UNION ALL
SELECT c.term, c.value, {{ no_label() }}, 0 AS numerator, 0 AS denominator, -SUM(c.evidence / c.classes) AS evidence,
    0 AS zeros
FROM sqlnb_lifts AS c
GROUP BY c.term, c.value
UNION ALL
SELECT c.term, c.value, c.label, c.n AS numerator, 0 AS denominator, c.evidence, 0 AS zeros
FROM sqlnb_lifts AS c
