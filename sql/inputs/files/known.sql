{# Returns: term, value: what each of `terms` has counted. This one runs on any engine. #}
SELECT DISTINCT c.term, c.value
FROM {{ state }} AS c
WHERE c.part = 'count' AND c.value IS NOT NULL AND c.term IN ({{ terms | join }})
