{# Returns: the index of the first row that repeats the header; whether the last row, and no other,
            starts like a row of totals; then whether each unnamed column has a value. #}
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
    min(file_row_number) FILTER (
        regexp_full_match({{ cells.as_text(("c" ~ (named[0][0] if named else 0)) | sql) }}, '(?i) *(grand )?(totals?|sum):? *')
    ) = max(file_row_number),
    {% for index in unnamed %}
    bool_or({{ cells.is_filled(("c" ~ index) | sql) }}),
    {% endfor %}
FROM read_parquet({{ path }}, hive_partitioning = false)
