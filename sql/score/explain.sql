{# Returns: for each input row and class, one row for the prior and one for each value that adds to the score:
   the `kept` columns, label, feature, value, contribution. A row's contributions to a class sum to its score.
   Reads:   `values` and `constants`, SELECTs of the carried columns, term, value and amount. #}
{% from "formulas.sql" import impossible, log_density %}
{% set carried %}{% for name in carry %}c.{{ name }}, {% endfor %}{% endset %}
{% set model = model if indexed else d.keyed(model) %}
{% macro same(alias) -%}
{% set column = (alias ~ ".value") | sql %}
{{ d.indexed_text(column, "c.value" | sql) if indexed else d.same_text(column, "c.value") }}
{%- endmacro %}
{% include "score/rows.sql" %}

SELECT {% for x, name in kept %}{{ x }} AS {{ name }}, {% endfor %}

    k.label AS {{ output[0] | name }}, f.feature AS {{ output[1] | name }}, r.value AS {{ output[2] | name }},
    CASE WHEN r.zeros = 0 THEN r.contribution ELSE r.zeros * {{ impossible() }} END AS {{ output[3] | name }}
FROM (
    SELECT {{ carried }}e.term, e.k, {{ d.null(Family.TEXT) }} AS value, e.evidence AS contribution, e.zeros
    FROM sqlnb_rows AS c
    JOIN {{ model }} AS e ON e.part = 'constant' AND e.term = 0
{% for select in constants %}
    UNION ALL
    SELECT
        {{ carried }}e.term, e.k, c.value,
        COALESCE({{ log_density(*["c.amount", "e.evidence", "e.mean", "e.scale"] | map("sql")) }}, e.evidence), e.zeros
    FROM ({{ select }}) AS c
    {{ d.ordered_join() }} {{ model }} AS e ON e.part = 'constant' AND e.term = c.term
    WHERE c.amount IS NOT NULL
{% endfor %}
{% for select in values %}
    UNION ALL
    SELECT
        {{ carried }}c.term, b.k, c.value,
        c.amount * (v.evidence + b.evidence + COALESCE(e.evidence, 0)), c.amount * (b.zeros + COALESCE(e.zeros, 0))
    FROM ({{ select }}) AS c
    {{ d.ordered_join() }} {{ model }} AS v ON v.part = 'evidence' AND v.k < 0 AND v.term = c.term AND {{ same("v") }}
    {{ d.ordered_join() }} {{ model }} AS b ON b.part = 'base' AND b.term = c.term
    LEFT JOIN {{ model }} AS e ON e.part = 'evidence' AND e.k = b.k AND e.term = c.term AND {{ same("e") }}
    WHERE c.amount IS NOT NULL
{% endfor %}
) AS r
LEFT JOIN ({{ features }}) AS f ON f.term = r.term
LEFT JOIN (SELECT r.k, {{ label }} AS label FROM ({{ labels }}) AS r) AS k ON k.k = r.k
{% if ordered %}
ORDER BY r.ordinal ASC, r.k ASC, r.term ASC, r.value ASC
{% endif %}
