{# A relation: the `kept` columns, and others that have the same text in every row. #}
(
    SELECT {{ kept | map("name") | join }}
        {%- for name, cell in cells.items() %}, {{ cell | text }} AS {{ name | name }}{% endfor %}

    FROM {{ relation }}
)
