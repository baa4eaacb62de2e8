{# Returns: a share `rate` of the values, from all over the table, less those of over `length` characters. #}
{% from "inputs/sample/spread.sql" import is_drawn %}
SELECT r.x
FROM (
    SELECT r.x, {{ d.row_number() }} AS sqlnb_row FROM ({{ rows }}) AS r WHERE r.label IS NOT NULL AND r.x IS NOT NULL
) AS r
WHERE {{ is_drawn("r.sqlnb_row" | sql, rate | double) }} AND {{ d.characters("r.x" | sql) }} <= {{ length }}
