{# Returns: whether the items of a column of lists are numbers or amounts, but for words that say they are missing. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT bool_and(pattern NOT IN ('word', 'date', 'truth'))
FROM (
    SELECT {{ cells.pattern("item" | sql) }} AS pattern
    FROM (SELECT DISTINCT unnest({{ items }}) AS item FROM {{ relation }} AS src)
)
WHERE pattern <> 'missing'
