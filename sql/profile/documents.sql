{# Returns: the start of some of a column's values, picked by hash: the same ones on every engine and in any row order. #}
SELECT r.x
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL AND r.x IS NOT NULL
ORDER BY {{ d.md5("r.x" | sql) }}
LIMIT {{ limit }}
