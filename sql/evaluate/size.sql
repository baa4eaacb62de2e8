{# Returns: the number of rows, or `limit` if there are more. #}
SELECT COUNT(*) FROM (SELECT 1 AS one FROM {{ source }} AS src LIMIT {{ limit }}) AS r
