{# Returns: term, value, n: the rows that have each value of `terms`. #}
SELECT c.term, c.value, {{ overall }}(c.n) AS n
FROM {{ counts }} AS c
WHERE c.part = 'count' AND c.value IS NOT NULL AND c.term IN ({{ terms | join }})
GROUP BY c.term, c.value
