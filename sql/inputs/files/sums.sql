{# Returns: for each of the `columns`, over the rows above `row`: its index, whether all are filled, and whether the
            cell in `row` is their sum, but for rounding. Both decimal marks are tried. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT
    index,
    bool_and({{ cells.cleaned("cell" | sql) }} IS NOT NULL) FILTER (file_row_number < {{ row }}),
    {% for decimal_comma in (false, true) %}
    {% set number = cells.as_number(cells.without_unit("cell" | sql), "DOUBLE" | sql, decimal_comma) %}
    {{ between(loop, "OR") }} (
        count(*) FILTER ({{ number }} <> 0) > 2
        AND abs(sum({{ number }}) / any_value({{ number }}) FILTER (file_row_number = {{ row }}) - 2) < 0.002
    )
    {% endfor %}
FROM (
    SELECT file_row_number, unnest([{{ columns | join }}]) AS index, unnest({{ cells.texts(columns) }}) AS cell
    FROM read_parquet({{ path }}, hive_partitioning = false)
)
GROUP BY index
