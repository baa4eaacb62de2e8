{# Copies rows that Python wrote as lists of text to Parquet, with their types. #}
COPY (
    SELECT
    {% for name, type in columns %}
        CAST(cells[{{ loop.index }}] AS {{ type | sql }}) AS {{ name | name }},
    {% endfor %}
    {% for index in mixed %}
        {{ index }} IN floats AS real{{ index }},
    {% endfor %}
    FROM read_json(
        {{ path }},
        format = 'newline_delimited', columns = {cells: 'VARCHAR[]', floats: 'INTEGER[]'},
        maximum_object_size = {{ longest }}, hive_partitioning = false
    )
) TO {{ parquet | text }} (FORMAT parquet, USE_TMP_FILE false{% if long %}, ROW_GROUP_SIZE 2048{% endif %})
