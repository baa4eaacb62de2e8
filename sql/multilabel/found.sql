{# Returns: the commonest labels of `source`, each with the weight of its rows. Each different `cell` is read once. #}
{% set cells %}
(
{% call(source) scan(source, d.barrier()) %}
    SELECT r.cell, SUM(r.w) AS n
    FROM (SELECT {{ column.cell }} AS cell, {{ weight or 1 }} AS w FROM {{ source }} AS src) AS r
    WHERE r.cell IS NOT NULL AND r.w > 0
    GROUP BY r.cell{{ d.barrier() }}
{% endcall %}
)
{%- endset %}
{% set lists %}
(
{% call(cells) scan(cells, d.barrier()) %}
    SELECT src.n, {{ d.with_item(column.labels_in("src.cell" | sql), every_row | text) }} AS labels
    FROM {{ cells }} AS src{{ d.barrier() }}
{% endcall %}
)
{%- endset %}
SELECT t.token, SUM(t.n)
FROM ({{ d.explode(lists, ["r.n" | sql], "r.labels" | sql) }}) AS t
GROUP BY t.token
ORDER BY 2 DESC
LIMIT {{ limit }}
