{# Returns: how often each value of some combinations of columns comes with each label.
   One GROUP BY counts all their bins and categories together; each term is then summed out of that,
   so values become text once a group, not once a row. #}
{% from "common/formulas.sql" import no_moments %}
{% set cells %}
(
    SELECT r.label{% for name in groups %}, r.{{ name }}{% endfor %},
        {{ ("SUM(r.w)" if weighted else "COUNT(*)") | sql }} AS n
    FROM ({{ rows }}) AS r
    GROUP BY r.label{% for name in groups %}, r.{{ name }}{% endfor %}

)
{%- endset %}
SELECT c.term, c.value, c.label, {{ d.as_double("SUM(c.n)" | sql) }} AS n, {{ no_moments() }}
FROM ({{ d.unpivot(cells, ["r.label" | sql, "r.n" | sql], terms, {"value": values}) }}) AS c
GROUP BY c.term, c.value, c.label
