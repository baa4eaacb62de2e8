{# sql/sum_tokens.sql, always within the row: the rows are then read once, and a filter on them reaches the table. #}
{% from "formulas.sql" import token_amount %}
{% set sums = {} %}
{% for name in columns %}
    {% set sum %}SUM(w.{{ name }}) * {{ token_amount("COUNT(*)" | sql, length_power) }}{% endset %}
    {% do sums.update({name: sum}) %}
{% endfor %}
{% set rows %}
{{ d.items(tokens) }} AS t
LEFT JOIN {{ d.keyed("(" ~ lookup ~ ")") }} AS w ON {{ d.same_text("w.value", "t.token") }}
WHERE LENGTH(t.token) > 0
{% endset %}
{{ d.lateral(sums, rows, alias) }}
