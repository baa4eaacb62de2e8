{# Returns: the cleaned cells of one row of a parsed file, as a list. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT list_transform({{ cells.texts(range(width)) }}, lambda cell: {{ cells.cleaned("cell" | sql) }})
FROM read_parquet({{ path }}, hive_partitioning = false)
WHERE file_row_number = {{ row }}
