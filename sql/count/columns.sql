{# Returns: for some columns of counts and each label, their sum. The column's name is the value. #}
{% from "common/formulas.sql" import no_moments %}
{% set sums %}
(SELECT r.label{% for i in names %}, SUM(r.w * r.x{{ i }}) AS x{{ i }}{% endfor %}
 FROM ({{ rows }}) AS r GROUP BY r.label)
{%- endset %}
{% set amounts = [] %}
{% for i in names %}{% set amount %}r.x{{ i }}{% endset %}{% do amounts.append(amount) %}{% endfor %}
SELECT {{ term }} AS term, {{ d.as_text("c.value" | sql) }} AS value, c.label, c.n, {{ no_moments() }}
FROM ({{ d.unpivot(
    sums, ["r.label" | sql], names | list, {"value": names.values() | map("text") | list, "n": amounts}
) }}) AS c
