{# Returns: for each class of a file, its label, and the `position` of a row that has it in its commonest spelling. #}
SELECT r.label, arg_max(r.first, r.n)
FROM (
    SELECT {{ label }} AS label, MIN({{ position }}) AS first, COUNT(*) AS n
    FROM {{ source }} AS src
    GROUP BY 1, {{ cell }}
) AS r
WHERE r.label IS NOT NULL
GROUP BY r.label
