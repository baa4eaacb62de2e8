{# A relation: the rows of Parquet files, with their position if `names` lists their columns.
   The columns are renamed on the way, since one called file_row_number would hide DuckDB's. #}
{% set scan %}
read_parquet(
    [{{ paths | join }}]
    {% if paths | length > 1 %}, union_by_name = true{% endif %}
    {% if not partitioned %}, hive_partitioning = false{% endif %}
)
{% endset %}
{% if names is none %}
{{ scan }}
{% else %}
(
    SELECT
        {% for name in names %}
        part.c{{ loop.index0 }} AS {{ name | name }},
        {% endfor %}
        CAST(part.file_index AS BIGINT) * {{ step }} + part.file_row_number AS {{ position | name }}
    FROM {{ scan }} AS part({% for name in names %}c{{ loop.index0 }}{% if not loop.last %}, {% endif %}{% endfor %})
)
{% endif %}
