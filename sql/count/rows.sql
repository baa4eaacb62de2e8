{# Returns: the rows to count: label, w (the row's weight), and `cells`. A row of weight 0 is no row. #}
{% from "common/formulas.sql" import valid_weight %}
SELECT {{ label }} AS label, {{ weight or 1 }} AS w{% for name, x in cells.items() %}, {{ x }} AS {{ name }}{% endfor %}

FROM {{ source }} AS src
{% if weight %}
WHERE {{ weight }} > 0 AND {{ valid_weight(weight) }}
{% endif %}
