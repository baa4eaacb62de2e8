{# Returns: the text of one cell. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT {{ cells.cleaned(dialect.name("src", name)) }} FROM {{ relation }} AS src WHERE {{ position }} = {{ at }}
