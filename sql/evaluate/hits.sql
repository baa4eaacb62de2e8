{# Returns: for each of `terms`, how many counted rows are of the commonest class among those with their value.
   A row that only vouches for itself is no hit. #}
SELECT c.term, SUM(c.most)
FROM (
    SELECT c.term, MAX(c.n) AS most
    FROM {{ counts }} AS c
    WHERE c.part = 'count' AND c.n > 1 AND c.term IN ({{ terms | join }})
    GROUP BY c.term, c.value
) AS c
GROUP BY c.term
