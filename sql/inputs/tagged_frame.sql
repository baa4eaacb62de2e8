{# A relation: a data frame, in which each of the `flags` says which cells of another column are real numbers. #}
{% import "inputs/files/cells.sql" as cells %}
(
    SELECT * EXCLUDE ({{ flags.values() | map("name") | join }}) REPLACE (
    {% for name, flag in flags.items() %}
        {{ between(loop, ", ") }}{{ cells.tagged(name | name, flag | name) }} AS {{ name | name }}
    {% endfor %}
    )
    FROM {{ frame }}
)
