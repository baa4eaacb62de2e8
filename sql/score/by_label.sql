{# Returns: one row for each input row: the `kept` columns, then what `output` names. It names no class.
   Within each row, all that was `found` is summed into a row for each class, and choose.sql picks among those.
   With `probabilities`, a last column has every class's, as a JSON object by label. #}
{% from model.spec.target_kind.template("score/choose.sql") import in_order, result_columns, steps with context %}
{% from "score/within_row.sql" import listed %}
{% set sums = {} %}{% for field in model.fields %}{% do sums.update({field: ("s." ~ field) | sql}) %}{% endfor %}
{% include "score/rows.sql" %}

{% call(windows, results, probability) steps(sums, "s", decision, costs, output.predictions | length) %}
{% set selects = [] %}
{% set summed %}
SELECT s.k, MAX(s.label) AS label{% for field, x in sums.items() %}, SUM({{ x }}) AS {{ field | sql }}{% endfor %}

FROM (
{% for some in found %}
{{ between(loop, "UNION ALL ") }}{{ listed(model, some) }}
{% endfor %}
) AS s
GROUP BY s.k
{%- endset %}
{% for aggregates in windows %}
    {% set select %}s.*{% for name, x in aggregates.items() %}, {{ x }} OVER () AS {{ name }}{% endfor %}{% endset %}
    {% do selects.append(select) %}
{% endfor %}
{% set classes %}FROM ({{ d.chained(summed, selects) }}) AS s{% endset %}
{% do probabilities and results.update({"probabilities" | sql: probabilities("s.label" | sql, probability)}) %}
{% macro result(name) %}{{ d.lateral_sum("t" | sql, name | sql, (results | list).index(name)) }}{% endmacro %}
SELECT {% call(name) result_columns(model, kept, output, label_type, decision) %}{{ result(name) }}{% endcall %}

{% if probabilities %}
, {{ result("probabilities") }}
{% endif %}
FROM sqlnb_rows AS r
{{ d.lateral(results, in_order(classes, sums), "t" | sql) }}
{% endcall %}
{% if model.guard %}
WHERE {{ model.guard }}
{% endif %}
