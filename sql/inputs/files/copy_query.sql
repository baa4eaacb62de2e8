{# Copies the rows of a relation to a working copy, in their order. #}
COPY (
    SELECT {% for index in range(width) %}#{{ index + 1 }} AS c{{ index }}, {% endfor %}

    FROM {{ relation }}
) TO {{ parquet | text }} (FORMAT parquet, USE_TMP_FILE false)
