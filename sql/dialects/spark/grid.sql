{# Returns what sql/grid.sql does. Spark plans and runs a relation anew wherever it is read, so
   here the totals are windows, not joins. #}
SELECT
    g.term, g.value, g.label, g.alpha, g.n, g.value_total,
    SUM(g.n) OVER class AS class_total, SUM(g.value_total) OVER class AS total, COUNT(*) OVER class AS size
FROM (
    SELECT v.term, v.value, k.label, v.alpha, COALESCE(c.n, 0) AS n, v.total AS value_total
    FROM (
        SELECT c.term, c.value, MAX(t.alpha) AS alpha, SUM(c.n) AS total
        FROM {{ state }} AS c
        JOIN {{ state }} AS t ON t.part = 'term' AND t.term = c.term AND t.kind = {{ method | text }}
        WHERE c.part IN ('count', 'value', 'stop') AND c.value IS NOT NULL
        GROUP BY c.term, c.value
        HAVING SUM(c.n) >= MAX(COALESCE(t.min_count, 0)) AND NOT bool_or(c.part = 'stop')
    ) AS v
    CROSS JOIN (SELECT k.label FROM {{ state }} AS k WHERE k.part = 'class') AS k
    LEFT JOIN {{ state }} AS c ON c.part = 'count' AND c.term = v.term AND c.value = v.value AND c.label = k.label
) AS g
WINDOW class AS (PARTITION BY g.term, g.label)
