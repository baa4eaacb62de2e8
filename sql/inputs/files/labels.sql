{# Returns: each different label as text, how many rows have it, and the position of the first; in file order.
   Equal cells are grouped first, so that only the different ones are read as `label`. #}
SELECT CAST({{ label }} AS VARCHAR) AS label, sum(src."sqlnb:rows"), min(src."sqlnb:first") AS first
FROM (
    SELECT {{ cell }}, count(*) AS "sqlnb:rows", min({{ position }}) AS "sqlnb:first"
    FROM {{ relation }} AS src
    GROUP BY 1
) AS src
WHERE {{ label }} IS NOT NULL
GROUP BY 1
ORDER BY 3
LIMIT {{ limit }}
