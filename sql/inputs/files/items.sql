{# Returns: for the different items of a column of lists, less the words for a missing one:
            whether all are numbers or amounts, and how many words they have on average. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT bool_and(pattern NOT IN ('word', 'date', 'truth')), avg(len(regexp_split_to_array(item, '\s+')))
FROM (
    SELECT item, {{ cells.pattern("item" | sql) }} AS pattern
    FROM (SELECT DISTINCT unnest({{ items }}) AS item FROM {{ relation }} AS src)
)
WHERE pattern <> 'missing'
