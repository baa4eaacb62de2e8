{# Returns: the rows to count: label, w (the row's weight), and `cells`.
   A row of weight 0 is no row. Nor is one in which `target`, if that is given, is NULL. #}
{% from "common/formulas.sql" import valid_weight %}
{% call(source) scan(source, d.barrier()) %}
SELECT {{ label }} AS label, {{ weight or 1 }} AS w{% for name, x in cells.items() %}, {{ x }} AS {{ name }}{% endfor %}

FROM {{ source }} AS src
{% if target %}
WHERE {{ target }} IS NOT NULL
{% endif %}
{% if weight %}
{{ ("AND" if target else "WHERE") | sql }} {{ weight }} > 0 AND {{ valid_weight(weight) }}
{% endif %}
{% endcall %}
