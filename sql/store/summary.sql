{# Returns: some `counts` in brief: part, term, label, n, size, fractions.
   A class's size is its number. With `sizes`, each term has a row with the number of its values, and how many of those
   are not whole numbers. With `revision`, that comes too, as a label. #}
{% set every_row = target_kind.every_row %}
SELECT c.part, c.term, c.label, c.n, c.k AS size, 0 AS fractions
FROM ({% include "smooth/classes.sql" %}) AS c
WHERE c.part IN ('class', 'all', 'empty', 'skipped')
UNION ALL
SELECT c.part, c.term, c.label, c.n, 0, 0 FROM {{ counts }} AS c WHERE c.part IN ('invalid', 'negative') AND c.n > 0
{% if sizes %}
UNION ALL
SELECT 'count', c.term, NULL,
    SUM({% if every_row %}CASE WHEN c.label = {{ every_row | text }} THEN c.n ELSE 0 END{% else %}c.n{% endif %}),
    {{ d.as_integer("COUNT(DISTINCT c.value)" | sql) }},
    COUNT(CASE WHEN c.value LIKE '%.%' OR c.value LIKE '%e-%' THEN 1 END)
FROM {{ counts }} AS c
WHERE c.part = 'count'
GROUP BY c.term
{% endif %}
{% if revision %}
UNION ALL
SELECT c.part, NULL, c.value, NULL, 0, 0 FROM {{ counts }} AS c WHERE c.part = 'model' AND c.feature = 'revision'
{% endif %}
