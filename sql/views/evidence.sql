{# <model>_evidence: what each value adds to each label's score, its feature's `weight` included.
   The rows without a feature hold the log prior plus the label's offset. A gaussian's
   contribution depends on the number, and is NULL here. #}
{% from "common/formulas.sql" import impossible %}
SELECT t.feature, t.weight, r.value, {{ label }} AS label,
    CASE WHEN r.mean IS NOT NULL THEN NULL WHEN r.zeros > 0 THEN {{ impossible() }}
        WHEN r.zeros < 0 THEN -{{ impossible() }} ELSE r.weight END AS contribution
FROM {{ weights }} AS r
LEFT JOIN {{ state }} AS t ON t.part = 'term' AND t.term = r.term
