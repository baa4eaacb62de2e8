{# Returns: the index of the first row that repeats the header, and that of the last row;
            then whether each unnamed column has a value. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT
    {% if named | length > 1 %}
    min(file_row_number) FILTER (
        {% for index, name in named[:8] %}
        {{ cells.cleaned(("c" ~ index) | sql) }} = {{ name | text }}{% if not loop.last %} AND{% endif %}

        {% endfor %}
    ),
    {% else %}
    min(NULL),
    {% endif %}
    max(file_row_number),
    {% for index in unnamed %}
    bool_or({{ cells.is_filled(("c" ~ index) | sql) }}),
    {% endfor %}
FROM read_parquet({{ path }}, hive_partitioning = false)
