{# Returns: the rows to count, up to any `limit`: label, w (the row's weight), and `cells`.
   A row of weight 0 is no row. Nor is one in which `target`, if that is given, is NULL. #}
{% from "common/formulas.sql" import valid_weight %}
{% set condition %}
{% if target %}
WHERE {{ target }} IS NOT NULL
{% endif %}
{% if weight %}
{{ ("AND" if target else "WHERE") | sql }} {{ weight }} > 0 AND {{ valid_weight(weight) }}
{% endif %}
{% endset %}
{% set first %}{% if limit %} {{ condition }}LIMIT {{ limit }}{% endif %}{% endset %}
{% call(source) scan(source, d.barrier(), first) %}
SELECT {{ label }} AS label, {{ weight or 1 }} AS w{% for name, x in cells.items() %}, {{ x }} AS {{ name }}{% endfor %}

FROM {{ source }} AS src
{% if not first %}{{ condition }}{% endif %}
{% endcall %}
