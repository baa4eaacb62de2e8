{# <model>__weights: every value with every label, and the constants: term, value, label, probability, weight (what it
   adds to the score), zeros, mean, scale. The public views read it; scoring does not.
   Adding up the parts that smooth/values.sql describes by GROUP BY needs no join of one large relation to another.
   The complement model's probability is of the value's count in the other classes. #}
{% import "smooth/model.sql" as model with context %}
{% from "common/formulas.sql" import no_density, no_value %}
{% set bases %}SELECT * FROM sqlnb_bases AS b WHERE b.part = 'base'{{ d.barrier() }}{% endset %}
{{ model.with_stored(settings) if stored else model.with_values(settings) }}
{{- model.with_sums() }}, {{ model.with_relation("sqlnb_bases", model.bases()) }}
SELECT
    w.term, {{ d.as_text("w.value" | sql) }}{% if uncollated %} COLLATE "default"{% endif %} AS value,
    w.label, w.probability, w.weight,
    {{ d.label_as("w.zeros" | sql, zeros_type) }} AS zeros, w.mean, w.scale
FROM (
    SELECT b.term, {{ no_value() }}, b.label, b.numerator AS probability, b.evidence AS weight, b.zeros, b.mean, b.scale
    FROM sqlnb_bases AS b
    WHERE b.part = 'constant'
{% if methods %}
    UNION ALL
    SELECT
        p.term, p.value, p.label,
        (COALESCE(MAX(p.total) - SUM(p.n), SUM(p.n)) + MAX(p.numerator)) / MAX(p.denominator) AS probability,
        SUM(p.evidence), SUM(p.zeros), {{ no_density() }}
    FROM (
        SELECT
            v.term, v.value, b.label, 0 AS n, CASE WHEN b.kind = 'complement' THEN v.total END AS total,
            b.numerator, b.denominator, v.shared + b.evidence AS evidence, b.zeros
        FROM (
            SELECT v.term, v.value, {{ target_kind.overall }}(v.n) AS total, SUM(v.shared) AS shared
            FROM {{ values }} AS v
            WHERE v.evidence IS NOT NULL
            GROUP BY v.term, v.value
        ) AS v
        JOIN ({{ d.many(bases) }}) AS b ON b.term = v.term
        UNION ALL
        SELECT c.term, c.value, c.label, c.n, NULL, NULL, NULL, c.evidence, c.zeros
        FROM {{ values }} AS c
        WHERE c.evidence IS NOT NULL AND c.k >= 0
    ) AS p
    GROUP BY p.term, p.value, p.label
{% endif %}
) AS w
