{# Returns: the index of each of `cells`, with each different value that it has in the file, as it is and as
   `texts` read it. One scan groups the cells as they are, so only the different ones are cleaned. #}
SELECT
    CASE {% for cell in cells %}WHEN {{ cell }} IS NOT NULL THEN {{ loop.index0 }} {% endfor %}END AS column_index,
    COALESCE({% for cell in cells %}{{ between(loop, ", ") }}{{ d.as_text(cell) }}{% endfor %}),
    COALESCE({{ texts | join }})
FROM (
    SELECT {{ cells | join }}
    FROM {{ relation }} AS src
    GROUP BY GROUPING SETS ({% for cell in cells %}{{ between(loop, ", ") }}({{ cell }}){% endfor %})
) AS src
WHERE {{ d.any_present(cells) }}
