{# A relation: the rows of the parsed files under their columns' names, with their position and without their totals.
   `marks` names the columns that say which cells of another are real numbers. #}
(
{% for path, columns, real, mixed, totals in parts %}
    {% if not loop.first %}
    UNION ALL BY NAME
    {% endif %}
    SELECT
        {% for index, name in columns.items() %}
        part.c{{ index }} AS {{ name | name }},
        {% if name in marks %}
        {% if index in mixed %}part.real{{ index }}{% elif index in real %}true{% else %}false{% endif %} AS {{ marks[name] | name }},
        {% endif %}
        {% endfor %}
        {{ loop.index0 * step }} + part.file_row_number AS {{ position | name }}
    FROM read_parquet({{ path }}, hive_partitioning = false) AS part
    {% if totals is not none %}
    WHERE part.file_row_number < {{ totals }}
    {% endif %}
{% endfor %}
)
