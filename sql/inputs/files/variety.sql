{# Returns: how many different numbers and how many different words a column holds. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT count(*) FILTER (NOT is_word), count(*) FILTER (is_word)
FROM (
    SELECT {{ cells.pattern("text" | sql) }} IN ({{ words | map("text") | join }}) AS is_word
    FROM (SELECT DISTINCT {{ cells.cleaned(cell) }} AS text FROM {{ relation }} AS src)
)
