{# Returns: term, axis, part, label, n, weight: for each axis of the combinations `terms`, and each of its bins or
   categories, the rows that were counted there and the mean weight that the term gives them in each class.
   A value is its axes' parts with ' & ' or ' | ' between them, so each level below takes one part off its front. #}
{% set separator = " & " | text %}
{% set cut = d.find(separator, "r.rest" | sql) %}
{% set totals %}(
    SELECT c.term, c.value, SUM(c.n) AS n
    FROM {{ state }} AS c
    WHERE c.part = 'count' AND c.term IN ({{ terms | join }})
    GROUP BY c.term, c.value
){% endset %}
{% macro parted(count) %}
{% if count %}
SELECT
    r.term, r.label, r.n, r.weight, {% for i in range(count - 1) %}r.part{{ i }}, {% endfor %}
    CASE WHEN {{ cut }} > 0 THEN SUBSTR(r.rest, 1, {{ cut }} - 1) END AS part{{ count - 1 }},
    SUBSTR(r.rest, {{ cut }} + 3) AS rest
FROM ({{ parted(count - 1) }}{{ d.barrier() }}) AS r
{%- else %}
SELECT
    w.term, w.label, c.n, w.weight,
    REPLACE({{ d.concat(["w.value" | sql, separator]) }}, {{ " | " | text }}, {{ separator }}) AS rest
FROM {{ weights }} AS w
{{ d.keyed_join() }} {{ d.keyed(totals) }} AS c ON c.term = w.term AND {{ d.same_text("c.value", "w.value") }}
{%- endif %}
{% endmacro %}
{% set parts = [] %}
{% for i in range(axes) %}{% do parts.append(("r.part" ~ i) | sql) %}{% endfor %}
{% set carry = ["r.term AS owner", "r.label", "r.n", "r.weight"] | map("sql") | list %}
SELECT r.owner, r.term, r.value, r.label, SUM(r.n), SUM(r.n * r.weight) / SUM(r.n)
FROM ({{ d.unpivot("(" | sql ~ parted(axes) ~ ")" | sql, carry, range(axes) | list, {"value": parts}) }}) AS r
WHERE r.value IS NOT NULL
GROUP BY r.owner, r.term, r.value, r.label
