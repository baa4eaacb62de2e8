{# Returns: each label of the rows, as text. #}
SELECT DISTINCT {{ text }}
FROM (SELECT DISTINCT {{ group }} AS label FROM {{ source }} AS src) AS r
WHERE {{ text }} IS NOT NULL
