{# Returns: the commonest labels of `rows`, each with its weight. A label is its `known` text if it has one, and else
   as it is `written`. #}
SELECT COALESCE({{ known }}, {{ written }}), r.n
FROM (SELECT r.label, SUM(r.w) AS n FROM ({{ rows }}) AS r GROUP BY r.label) AS r
WHERE r.n > 0
ORDER BY r.n DESC
LIMIT {{ limit }}
