{# A relation: the rows of the parsed files under their columns' names, with their position and without their totals. #}
(
{% for path, columns, totals in parts %}
    {% if not loop.first %}
    UNION ALL BY NAME
    {% endif %}
    SELECT
        {% for index, name in columns %}
        part.c{{ index }} AS {{ name | name }},
        {% endfor %}
        {{ loop.index0 * step }} + part.file_row_number AS {{ position | name }}
    FROM read_parquet({{ path }}, hive_partitioning = false) AS part
    {% if totals is not none %}
    WHERE part.file_row_number < {{ totals }}
    {% endif %}
{% endfor %}
)
