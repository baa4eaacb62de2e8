{# Returns: one row for each token of each input row: the carried columns, term, value, amount. #}
{% from "formulas.sql" import token_amount %}
{% set lists %}(SELECT {% for name in on.carry %}r.{{ name }}, {% endfor %}{{ tokens }} AS tokens FROM {{ on.relation }} AS r{{ d.fence() }}){% endset %}
{% set carry %}{% for name in on.carry %}r.{{ name }}, {% endfor %}{{ token_amount(d.list_length("r.tokens" | sql), length_power) }} AS amount{% endset %}
SELECT {% for name in on.carry %}t.{{ name }}, {% endfor %}{{ term }} AS term, t.token AS value, t.amount
FROM ({{ d.explode(lists, [carry], "r.tokens" | sql) }}) AS t
