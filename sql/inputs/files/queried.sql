{# A relation: the rows of a user's query, which knows the file's `columns` by each of the `names`. #}
(
    WITH sqlnb_rows AS NOT MATERIALIZED (
        SELECT {% for name, value in columns.items() %}{{ value }} AS {{ name | name }}, {% endfor %}

        FROM {{ relation }} AS src
    ){% for name in names %}, {{ name | name }} AS (FROM sqlnb_rows){% endfor %}

    FROM ({{ query }}
    )
)
