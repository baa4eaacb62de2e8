{# Returns: term, value and its count in all rows, for the values of `terms` in `counts`. #}
SELECT c.term, c.value, {{ overall }}(c.n)
FROM {{ counts }} AS c
WHERE c.part = 'count' AND c.value IS NOT NULL AND c.n > 0 AND c.term IN ({{ terms | join }})
GROUP BY c.term, c.value
