{# Returns: term, value: those that `terms` have counted. With a `limit`, only the commonest of those beyond ASCII. #}
SELECT c.term, c.value
FROM {{ counts }} AS c
WHERE c.part = 'count' AND c.value IS NOT NULL AND c.n > 0 AND c.term IN ({{ terms | join }})
{% if limit %}
    AND NOT {{ d.is_ascii("c.value" | sql) }}
{% endif %}
GROUP BY c.term, c.value
{% if limit %}
ORDER BY SUM(c.n) DESC, c.term ASC, c.value ASC
LIMIT {{ limit }}
{% endif %}
