{# Returns: the cleaned cells of one row of a parsed file. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT {{ cells.cleaned("COLUMNS(*)" | sql) }}
FROM read_parquet({{ path }}, hive_partitioning = false)
WHERE file_row_number = {{ row }}
