{# Returns: for each input row and class, one row for the prior and one for each value that adds to the score:
   the `kept` columns, label, feature, value, contribution. A row's contributions to a class sum to its score.
   Reads:   `listed` and `rolled`, which each hold `keyed` and `constants`: SELECTs of carried columns, term, value
            and amount. What the `rolled` terms add is split by `shares` and summed for each of the user's columns,
            which are numbered after the terms and show the cells in `shown`. #}
{% from "common/formulas.sql" import impossible, log_density %}
{% set evidence = model.relation if model.indexed else d.keyed(model.relation) %}
{% macro carried(names) %}{% for name in names %}c.{{ name }}, {% endfor %}{% endmacro %}
{% macro same(alias) -%}
{% set column = (alias ~ ".value") | sql %}
{{ d.indexed_text(column, "c.value" | sql) if model.indexed else d.same_text(column, "c.value") }}
{%- endmacro %}
{% macro contributions(some) %}
{% for select in some.constants %}
    {{ between(loop, "UNION ALL ") }}SELECT
        {{ carried(some.carry) }}e.term, e.k, c.value,
        COALESCE({{ log_density(*["c.amount", "e.evidence", "e.mean", "e.scale"] | map("sql")) }}, e.evidence)
            AS contribution,
        e.zeros
    FROM ({{ select }}) AS c
    {{ d.ordered_join() }} {{ evidence }} AS e ON e.part = 'constant' AND e.term = c.term
    WHERE c.amount IS NOT NULL
{% endfor %}
{% for select in some.keyed %}
    {% if some.constants or not loop.first %}UNION ALL {% endif %}SELECT
        {{ carried(some.carry) }}c.term, b.k, c.value,
        c.amount * (v.shared + b.evidence + COALESCE(e.evidence, 0)) AS contribution,
        c.amount * (b.zeros + COALESCE(e.zeros, 0)) AS zeros
    FROM ({{ select }}) AS c
    {{ d.ordered_join() }} {{ evidence }} AS v
        ON v.part = 'count' AND v.shared IS NOT NULL AND v.term = c.term AND {{ same("v") }}
    {{ d.ordered_join() }} {{ evidence }} AS b ON b.part = 'base' AND b.term = c.term
    LEFT JOIN {{ evidence }} AS e ON e.part = 'count' AND e.k = b.k AND e.term = c.term AND {{ same("e") }}
    WHERE c.amount IS NOT NULL
{% endfor %}
{% endmacro %}
{% include "score/rows.sql" %}
{% if shown %},
sqlnb_rolled AS (
    SELECT
        r.row_id, s.whole AS term, r.k, SUM(s.share * r.contribution) AS contribution, SUM(s.share * r.zeros) AS zeros
    FROM (
{{ contributions(rolled) }}
    ) AS r
    JOIN ({{ shares }}) AS s ON s.term = r.term
    GROUP BY r.row_id, s.whole, r.k
)
{% endif %}

SELECT {% for x in kept %}{{ x }}, {% endfor %}

    k.label AS {{ output[0] | name }}, f.feature AS {{ output[1] | name }}, r.value AS {{ output[2] | name }},
    CASE WHEN r.zeros = 0 THEN r.contribution ELSE r.zeros * {{ impossible() }} END AS {{ output[3] | name }}
FROM (
    SELECT
        {{ carried(listed.carry) }}e.term, e.k, {{ d.null(Family.TEXT) }} AS value, e.evidence AS contribution, e.zeros
    FROM sqlnb_rows AS c
    JOIN {{ evidence }} AS e ON e.part = 'constant' AND e.term = 0
{% if listed.constants or listed.keyed %}
    UNION ALL
{{ contributions(listed) }}
{% endif %}
{% if shown %}
    {% set cell %}CASE u.term{% for term, name in shown.items() %} WHEN {{ term }} THEN c.{{ name }}{% endfor %} END
    {%- endset %}
    UNION ALL
    SELECT
        {{ carried(listed.carry) }}u.term, u.k, COALESCE({{ d.as_text(cell) }}, {{ missing | text }}),
        u.contribution, u.zeros
    FROM sqlnb_rolled AS u
    JOIN sqlnb_rows AS c ON c.row_id = u.row_id
{% endif %}
) AS r
LEFT JOIN ({{ features }}) AS f ON f.term = r.term
LEFT JOIN (
    SELECT r.k, {{ d.label_as(d.default_collation("r.label" | sql), label_type) }} AS label
    FROM {% if labels %}({{ labels }}) AS r
    {% else %}{{ model.relation }} AS r WHERE r.part = 'constant' AND r.term = 0
    {% endif %}
) AS k ON k.k = r.k
{% if model.guard %}
WHERE {{ model.guard }}
{% endif %}
{% if rows.order %}
ORDER BY r.ordinal ASC, r.k ASC, r.term ASC, r.value ASC
{% endif %}
