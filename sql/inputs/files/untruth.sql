{# Returns: the position of the first cell that is neither true, false nor missing, if any. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT position
FROM (
    SELECT {{ position }} AS position, {{ cells.cleaned(cell) }} AS text
    FROM {{ relation }} AS src
)
WHERE TRY_CAST(text AS BOOLEAN) IS NULL AND {{ cells.pattern("text" | sql) }} <> 'missing'
ORDER BY position ASC
LIMIT 1
