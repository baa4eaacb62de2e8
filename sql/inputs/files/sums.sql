{# Returns: for each of the columns, over the rows above `row`: whether all are filled, and whether the cell in
            `row` is their sum, but for rounding. Both decimal marks are tried. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT
{% for index in range(width) %}
    {% set cell = ("c" ~ index) | sql %}
    bool_and({{ cells.cleaned(cell) }} IS NOT NULL) FILTER (file_row_number < {{ row }}),
    {% for decimal_comma in (false, true) %}
    {% set number = cells.as_number(cells.without_unit(cell), "DOUBLE" | sql, decimal_comma) %}
    {{ between(loop, "OR") }} (
        count(*) FILTER ({{ number }} <> 0) > 2
        AND abs(sum({{ number }}) / any_value({{ number }}) FILTER (file_row_number = {{ row }}) - 2) < 0.002
    )
    {% endfor %},
{% endfor %}
FROM read_parquet({{ path }}, hive_partitioning = false)
