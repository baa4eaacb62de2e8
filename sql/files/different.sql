{# Returns: the index of each of `texts`, with each different value that it has in the file. #}
{% for text in texts %}
{{ between(loop, "UNION ALL") }}
SELECT {{ loop.index0 }}, value
FROM (SELECT DISTINCT {{ text }} AS value FROM {{ relation }} AS src)
WHERE value IS NOT NULL
{% endfor %}
