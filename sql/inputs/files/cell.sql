{# Returns: the text of one cell. #}
{% import "inputs/files/cells.sql" as cells %}
SELECT {{ cells.cleaned(cell) }} FROM {{ relation }} AS src WHERE {{ position }} = {{ at }}
