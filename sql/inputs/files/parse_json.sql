{# Copies the objects to Parquet, in columns c0, c1, ... A key whose values are of several types gives text,
   and a second column that says which were real numbers. #}
{% set width = types | length %}
COPY (
    SELECT
    {% for key, type in types.items() %}
        {% if type == "JSON" %}
        src.{{ key | name }} ->> '$' AS c{{ loop.index0 }},
        json_type(src.{{ key | name }}) = 'DOUBLE' AS real{{ loop.index0 }},
        {% else %}
        src.{{ key | name }} AS c{{ loop.index0 }},
        {% endif %}
    {% endfor %}
    FROM read_json(
        {{ path }},
        format = {{ layout | text }}, compression = 'uncompressed', hive_partitioning = false, records = true,
        columns = { {% for key, type in types.items() %}{{ key | name }}: {{ type | text }}, {% endfor %} }
    ) AS src
) TO {{ parquet | text }} {% include "inputs/files/working_copy.sql" %}
