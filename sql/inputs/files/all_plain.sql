{# Returns: for each column, whether every cell is a whole number or, if `decimal`, any number that DuckDB reads. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT
{% for name, decimal in columns.items() %}
    {% set cell = cells.as_text(dialect.name("src", name)) %}
    {% if decimal %}
    count({{ cell }}) = count(TRY_CAST({{ cell }} AS DOUBLE)),
    {% else %}
    bool_and(regexp_full_match({{ cell }}, {{ cells.whole | text }})),
    {% endif %}
{% endfor %}
FROM {{ relation }} AS src
