{# Returns: term, axis, part, label, n, weight: for each axis of the combinations `terms`, and each of its bins or
   categories, the rows that were counted there and the mean weight that the term gives them in each class.
   Every term gets rows for all `axes`. Those beyond its own mean nothing. #}
{% set totals %}(
    SELECT c.term, c.value, {{ overall }}(c.n) AS n
    FROM {{ state }} AS c
    WHERE c.part = 'count' AND c.term IN ({{ terms | join }})
    GROUP BY c.term, c.value
){% endset %}
{% set weighted %}(
    SELECT w.term, w.label, c.n, w.weight, REPLACE(w.value, {{ " | " | text }}, {{ " & " | text }}) AS joined
    FROM {{ weights }} AS w
    {{ d.keyed_join() }} {{ d.keyed(totals) }} AS c ON c.term = w.term AND {{ d.same_text("c.value", "w.value") }}
    {{- d.barrier() }}
){% endset %}
{% set parts = [] %}
{% for i in range(axes) %}{% do parts.append(d.split_part("r.joined" | sql, " & " | text, i + 1)) %}{% endfor %}
{% set carry = ["r.term AS owner", "r.label", "r.n", "r.weight"] | map("sql") | list %}
SELECT r.owner, r.term, r.value, r.label, SUM(r.n), SUM(r.n * r.weight) / SUM(r.n)
FROM ({{ d.unpivot(weighted, carry, range(axes) | list, {"value": parts}) }}) AS r
GROUP BY r.owner, r.term, r.value, r.label
