{# Returns: whether every number in a column is written as a double prints, and whether all are whole. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT bool_and(CAST(number AS VARCHAR) = text), bool_and(number = trunc(number) AND abs(number) < 1e15)
FROM (
    SELECT text, TRY_CAST(text AS DOUBLE) AS number
    FROM (SELECT {{ cells.cleaned(cell) }} AS text FROM {{ relation }} AS src)
)
WHERE isfinite(number)
