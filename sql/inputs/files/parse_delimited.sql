{# Copies the rows that are not blank to Parquet, as text, in columns c0, c1, ...
   Nothing is sniffed, and a row of another width is an error. #}
{% import "inputs/files/cells.sql" as cells %}
{% set row %}concat({% for index in range(width) %}c{{ index }}, {% endfor %}''){% endset %}
COPY (
    SELECT *
    FROM read_csv(
        {{ path }},
        columns = { {% for index in range(width) %}c{{ index }}: 'VARCHAR', {% endfor %} },
        auto_detect = false, header = false, hive_partitioning = false, strict_mode = true,
        delim = {{ delimiter | text }}, quote = {{ quote | text }}, escape = {{ quote | text }},
        skip = {{ skip }}, max_line_size = {{ longest }},
        compression = {{ ("gzip" if gzipped else "none") | text }},
        parallel = {% if parallel %}true{% else %}false{% endif %}

    )
    WHERE CASE
        WHEN {{ cells.is_filled("c0" | sql) }} THEN true
        ELSE {{ cells.is_filled(row) }}
    END
) TO {{ parquet | text }} {% include "inputs/files/working_copy.sql" %}
