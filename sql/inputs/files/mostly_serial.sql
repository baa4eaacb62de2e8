{# Returns: whether over half of a column's cells are a spreadsheet's serial numbers for dates. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT 2 * count(*) FILTER ({{ cells.is_serial(cell) }}) > count(NULLIF({{ cells.as_text(cell) }}, ''))
FROM {{ relation }} AS src
