{# Returns: a model's counts in brief: part, term, label, n, the number of values, and how many are not whole numbers.
   One row for each class and other part; with `sizes`, one for each term; with `revision`, that too, as its label. #}
SELECT c.part, c.term, c.label, c.n, 0 AS size, 0 AS fractions
FROM {{ counts }} AS c
WHERE c.part IN ('class', 'skipped', 'invalid', 'negative', 'rest') AND c.n > 0
{% if sizes %}
UNION ALL
SELECT 'count', c.term, NULL, SUM(c.n), COUNT(DISTINCT c.value),
    COUNT(CASE WHEN c.value LIKE '%.%' OR c.value LIKE '%e-%' THEN 1 END)
FROM {{ counts }} AS c
WHERE c.part = 'count'
GROUP BY c.term
{% endif %}
{% if revision %}
UNION ALL
SELECT c.part, NULL, c.value, NULL, 0, 0 FROM {{ counts }} AS c WHERE c.part = 'model' AND c.feature = 'revision'
{% endif %}
