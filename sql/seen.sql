{# Returns: term, value: what `terms` have counted, perhaps only among some `values`. #}
SELECT DISTINCT c.term, c.value
FROM {{ state }} AS c
WHERE c.part = 'count' AND c.term IN ({{ terms | join }}){% if values is not none %} AND c.value IN ({{ values | map("text") | join }}){% endif %}

