{# Returns: the units of a column's numbers, commonest first. Each has the position of its first cell, how many
            cells and different cells have it, and whether any has a decimal mark. A bare 0 suits every unit. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT
    CASE WHEN pattern = 'amount' THEN {{ cells.unit("text" | sql) }} ELSE '' END AS unit,
    min(position),
    sum(n),
    count(*),
    bool_or(regexp_matches(text, '[.,]\d'))
FROM (
    SELECT text, n, position, {{ cells.pattern("text" | sql) }} AS pattern
    FROM (
        SELECT {{ cells.cleaned(cell) }} AS text, count(*) AS n, min({{ position }}) AS position
        FROM {{ relation }} AS src
        GROUP BY 1
    )
)
WHERE pattern IN ({{ patterns | map("text") | join }}) AND text <> '0'
GROUP BY 1
ORDER BY 3 DESC, 2
LIMIT 100
