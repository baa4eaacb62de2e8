{# Returns: one row for each input row and each of `terms`: the carried columns, term, value, amount. #}
SELECT {% for name in on.carry %}c.{{ name }}, {% endfor %}
    {% if terms | unique | list | length == 1 %}{{ terms[0] }} AS term{% else %}c.term{% endif %}, {{ d.as_text("c.value" | sql) }} AS value, c.amount
{% set carry = [] %}
{% for name in on.carry %}{% set x %}r.{{ name }}{% endset %}{% do carry.append(x) %}{% endfor %}
{# Columns of counts share one term, so they are told apart by position. #}
FROM ({{ d.unpivot(on.relation, carry, terms if terms | unique | list == terms else range(terms | length) | list, {"value": values, "amount": amounts}) }}) AS c
