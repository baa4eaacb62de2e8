{# Returns: label, marked, n: of the labelled `rows`, how many of each label hold one of `markers`
   among their `tokens`. `markers` has each token's class, as a number, and `marked` is the least that a row holds.
   Where `marked` is -1, n is the number of all that label's rows. #}
{% set drawn %}
SELECT r.label, r.x, {{ d.row_number() }} AS sqlnb_row FROM ({{ rows }}) AS r WHERE r.label IS NOT NULL
{% endset %}
{% set lists %}(
    SELECT r.sqlnb_row, r.label, {{ tokens }} AS tokens
    FROM {{ d.in_slices("sqlnb_drawn" | sql, "x" | sql) }} AS r{{ d.barrier() }}
){% endset %}
{{ d.with_once() }} sqlnb_drawn AS {{ d.materialized() }}(
{{ d.once(drawn, "sqlnb_drawn") }}
)
SELECT r.label, -1, COUNT(*) FROM sqlnb_drawn AS r GROUP BY r.label
UNION ALL
SELECT r.label, r.marked, COUNT(*)
FROM (
    SELECT t.label, MIN({{ d.translate("t.token" | sql, markers, Family.INTEGER) }}) AS marked
    FROM ({{ d.explode(lists, ["r.sqlnb_row" | sql, "r.label" | sql], "r.tokens" | sql) }}) AS t
    WHERE t.token IN ({{ dialect.texts(markers | list) }})
    GROUP BY t.sqlnb_row, t.label
) AS r
GROUP BY r.label, r.marked
