{# Returns: for each column, whether every cell is a whole number or, if `decimal`, any number that DuckDB reads. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT
{% for column, decimal in columns %}
    {% set cell = cells.as_text(column) %}
    {% if decimal %}
    count({{ cell }}) = count(TRY_CAST({{ cell }} AS DOUBLE)),
    {% else %}
    bool_and(regexp_full_match({{ cell }}, {{ cells.whole | text }})),
    {% endif %}
{% endfor %}
FROM {{ relation }} AS src
