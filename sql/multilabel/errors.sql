{# Returns: for each of `terms`, how many rows have a label that the term alone gets wrong, or lack one that
   it gives, summed over the labels. A value gives the labels that most of its rows have, and a row that only vouches
   for itself gets none. `total` is the sum of the labels' rows. #}
SELECT c.term, {{ total | double }} - SUM(2 * c.n - c.overall)
FROM (
    SELECT c.term, c.label, c.n, MAX(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }}) AS overall
    FROM {{ counts }} AS c
    WHERE c.part = 'count' AND c.n > 1 AND c.term IN ({{ terms | join }})
) AS c
WHERE 2 * c.n > c.overall AND c.label <> {{ every_row | text }}
GROUP BY c.term
