{# Copies the objects to Parquet, in columns c0, c1, ... #}
{% set width = types | length %}
COPY (
    SELECT {% for key in types %}src.{{ key | name }} AS c{{ loop.index0 }}, {% endfor %}

    FROM read_json(
        {{ path }},
        format = {{ layout | text }}, compression = 'uncompressed', hive_partitioning = false, records = true,
        columns = { {% for key, type in types.items() %}{{ key | name }}: {{ type | text }}, {% endfor %} }
    ) AS src
) TO {{ parquet | text }} {% include "inputs/files/working_copy.sql" %}
