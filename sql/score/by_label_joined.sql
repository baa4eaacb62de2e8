{# As by_label.sql, for an engine that has no index to look one row's values up in. All the rows' `values` are joined to
   the evidence at once, and summed by row and class. #}
{% from model.spec.target_kind.template("score/choose.sql") import result_columns, steps with context %}
{% from "score/contributions.sql" import with_prior with context %}
{% set sums = {} %}{% for field in model.fields %}{% do sums.update({field: ("s." ~ field) | sql}) %}{% endfor %}
{% include "score/rows.sql" %},
sqlnb_classes0 AS (
    SELECT s.row_id, s.k, c.label, s.evidence, s.zeros
    FROM (
        SELECT s.row_id, s.k, SUM(s.contribution) AS evidence, SUM(s.zeros) AS zeros
        FROM ({{ with_prior(values) }}) AS s
        GROUP BY s.row_id, s.k
    ) AS s
    JOIN {{ model.relation }} AS c ON c.part = 'constant' AND c.term = 0 AND c.k = s.k
)
{%- call(windows, results, probability) steps(sums, "s", decision, costs, output.predictions | length) %}
{% for aggregates in windows %},
sqlnb_classes{{ loop.index }} AS (
    SELECT s.*{% for name, x in aggregates.items() %}, {{ x }} OVER (PARTITION BY s.row_id) AS {{ name }}{% endfor %}

    FROM sqlnb_classes{{ loop.index0 }} AS s
)
{%- endfor %}

SELECT {% call(name) result_columns(model, kept, output, label_type, decision) %}t.{{ name | sql }}{% endcall %}

FROM sqlnb_rows AS r
JOIN (
    SELECT s.row_id{% for name, x in results.items() %}, {{ x }} AS {{ name }}{% endfor %}

    FROM sqlnb_classes{{ windows | length }} AS s
    GROUP BY s.row_id
) AS t ON t.row_id = r.row_id
{% endcall %}
{% if model.guard %}
WHERE {{ model.guard }}
{% endif %}
ORDER BY r.row_id ASC
