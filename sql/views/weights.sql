{# <model>__weights: every value with every label, and the constants: term, value, label, probability, weight (what it
   adds to the score), zeros, mean, scale. The public views read it; scoring does not.
   Adding up the rows of smooth/methods.sql by GROUP BY needs no join of one large relation to another. #}
{% from "common/formulas.sql" import no_density %}
WITH sqlnb_parts AS (
{% include "smooth/methods.sql" %}

)
SELECT
    w.term, {{ d.as_text("w.value" | sql) }}{% if uncollated %} COLLATE "default"{% endif %} AS value,
    w.label, w.probability, w.weight,
    {{ d.label_as("w.zeros" | sql, zeros_type) }} AS zeros, w.mean, w.scale
FROM (
    SELECT
        p.term, p.value, p.label, CASE WHEN p.term = 0 THEN p.numerator END AS probability, p.evidence AS weight,
        p.zeros, p.mean, p.scale
    FROM sqlnb_parts AS p
    WHERE p.denominator IS NULL
    UNION ALL
    SELECT
        p.term, p.value, p.label, (SUM(p.numerator) + SUM(p.smoothing)) / MAX(p.denominator) AS probability,
        SUM(p.evidence) AS weight, SUM(p.zeros) AS zeros, {{ no_density() }}
    FROM (
        SELECT
            v.term, v.value, b.label, v.numerator, b.numerator AS smoothing, b.denominator,
            v.evidence + b.evidence AS evidence, b.zeros
        FROM (SELECT * FROM sqlnb_parts AS v WHERE v.label IS NULL) AS v
        JOIN (SELECT * FROM sqlnb_parts AS b WHERE b.value IS NULL AND b.denominator IS NOT NULL{{ d.barrier() }}) AS b
            ON b.term = v.term
        UNION ALL
        SELECT p.term, p.value, p.label, p.numerator, 0 AS smoothing, p.denominator, p.evidence, p.zeros
        FROM sqlnb_parts AS p
        WHERE p.value IS NOT NULL AND p.label IS NOT NULL
    ) AS p
    GROUP BY p.term, p.value, p.label
) AS w
