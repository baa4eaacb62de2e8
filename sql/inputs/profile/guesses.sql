{# Returns: how many rows have a label, a `cell` too, and a number `x` there; and the least and greatest of those. #}
SELECT COUNT(*), COUNT(r.cell), COUNT(r.x), MIN(r.x), MAX(r.x)
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
