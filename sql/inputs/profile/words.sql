{# Returns: a row if some value may have several words. #}
SELECT 1
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL AND (r.x LIKE '% %' OR NOT ({{ d.is_ascii("r.x" | sql) }}))
LIMIT 1
