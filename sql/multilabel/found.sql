{# Returns: the commonest labels of `source`, each with the weight of its rows and, if the cells are strings, one of
   those as an example. Each different `cell` is read once. #}
WITH sqlnb_cells AS (
{% call(source) scan(source, d.barrier()) %}
    SELECT {{ column.cell }} AS cell, {{ weight or 1 }} AS w FROM {{ source }} AS src
{% endcall %}
),
sqlnb_sets AS (
    SELECT r.cell, SUM(r.w) AS n FROM sqlnb_cells AS r WHERE r.cell IS NOT NULL AND r.w > 0
    GROUP BY r.cell{{ d.barrier() }}
),
sqlnb_lists AS (
{% call(sets) scan("sqlnb_sets" | sql, d.barrier()) %}
    SELECT
        src.n, {{ d.null(Family.TEXT) if is_list else "src.cell" | sql }} AS example,
        {{ d.with_item(column.labels_in("src.cell" | sql), every_row | text) }} AS labels
    FROM {{ sets }} AS src{{ d.barrier() }}
{% endcall %}
)
SELECT t.token, SUM(t.n), MAX(t.example)
FROM ({{ d.explode("sqlnb_lists" | sql, ["r.n" | sql, "r.example" | sql], "r.labels" | sql) }}) AS t
GROUP BY t.token
ORDER BY 2 DESC
LIMIT {{ limit }}
