{# Returns: the commonest ways in which the `text` of the labelled rows is laid out, with each digit as 0. Beside each
   are one of its cells, and the greatest that its cells have where 2024-05-31 has the month. #}
SELECT r.layout, MIN(r.x), MAX(SUBSTR(r.x, 6, 2))
FROM (
    SELECT r.x, {{ d.replace_all("r.x" | sql, zeros) }} AS layout
    FROM (SELECT {{ d.start_of(text, 60) }} AS x FROM {{ source }} AS src WHERE {{ label }} IS NOT NULL) AS r
    WHERE r.x IS NOT NULL
) AS r
GROUP BY r.layout
ORDER BY COUNT(*) DESC, r.layout ASC
LIMIT {{ limit }}
