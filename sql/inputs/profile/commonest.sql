{# Returns: up to `limit` values, each with its number of rows, commonest first. #}
SELECT r.x, COUNT(*) AS n
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL AND r.x IS NOT NULL
GROUP BY r.x
ORDER BY 2 DESC
LIMIT {{ limit }}
