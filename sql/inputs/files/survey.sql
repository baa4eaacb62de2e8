{# Returns: the index of the first row that repeats the header, and that of the last row;
            then whether each unnamed column has a value. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT
    {% if named | length > 1 %}
    min(file_row_number) FILTER (
        {% set index, name = named[0] %}
        CASE WHEN {{ cells.cleaned(("c" ~ index) | sql) }} = {{ name | text }} THEN
        {% for index, name in named[1:8] %}
            {{ between(loop, "AND ") }}{{ cells.cleaned(("c" ~ index) | sql) }} = {{ name | text }}
        {% endfor %}
        END
    ),
    {% else %}
    min(NULL),
    {% endif %}
    max(file_row_number),
    {% for index in unnamed %}
    bool_or({{ cells.is_filled(("c" ~ index) | sql) }}),
    {% endfor %}
FROM read_parquet({{ path }}, hive_partitioning = false)
