{# Returns: `counts` in brief, closely enough to tell one set of rows from another: a row for each term and label.
   A class's own count has no term. #}
SELECT c.term, c.label, MIN(c.value), MAX(c.value), SUM(c.n), SUM(c.n * c.n), MAX(c.mean), MAX(c.m2)
FROM {{ counts }} AS c
WHERE c.part IN ('class', 'all', 'count') AND c.n > 0
GROUP BY c.term, c.label
