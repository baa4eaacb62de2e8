{# A relation: the rows of the parsed files under their columns' names, with their position and without their totals.
   The real numbers of the `tagged` columns get their tag. The cells under a `repeated` name make one list. #}
{% import "inputs/files/cells.sql" as cells %}
(
{% for path, columns, real, mixed, totals in parts %}
    {% if not loop.first %}
    UNION ALL BY NAME
    {% endif %}
    SELECT
        {% for name, indexes in columns.items() %}
        {% set index = indexes[0] %}
        {% set cell %}part.c{{ index }}{% endset %}
        {% if name in repeated %}
        {% set cell = cells.filled(indexes) %}
        {% elif name in tagged and (index in mixed or index in real) %}
        {% set is_real %}{% if index in mixed %}part.real{{ index }}{% else %}true{% endif %}{% endset %}
        {% set cell = cells.tagged(cell, is_real) %}
        {% endif %}
        {{ cell }} AS {{ name | name }},
        {% endfor %}
        {{ loop.index0 * step }} + part.file_row_number AS {{ position | name }}
    FROM read_parquet({{ path }}, hive_partitioning = false) AS part
    {% if totals is not none %}
    WHERE part.file_row_number < {{ totals }}
    {% endif %}
{% endfor %}
)
