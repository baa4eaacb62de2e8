{# Returns: term, value: all that `terms` have counted, and of the terms in `unusual` what may need an alias. #}
SELECT DISTINCT c.term, c.value
FROM {{ counts }} AS c
WHERE c.part = 'count' AND c.value IS NOT NULL AND c.term IN ({{ terms | join or "NULL" | sql }})
{% if unusual %}
UNION ALL
SELECT c.term, c.value
FROM (
    SELECT c.term, c.value
    FROM {{ counts }} AS c
    WHERE c.part = 'count' AND c.term IN ({{ unusual | join }}) AND NOT {{ d.is_ascii("c.value" | sql) }}
    GROUP BY c.term, c.value
    ORDER BY SUM(c.n) DESC, c.term ASC, c.value ASC
    LIMIT {{ limit }}
) AS c
{% endif %}
