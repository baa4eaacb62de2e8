{# Returns: for each input row and class, one row for the prior and one for each value that adds to the score:
   the `kept` columns, label, feature, value, contribution. A row's contributions to a class sum to its score.
   Reads:   `listed` and `rolled`, which each hold `keyed` and `constants`: SELECTs of carried columns, term, value
            and amount. What the `rolled` terms add is split by `shares` and summed for each of the user's columns,
            which are numbered after the terms and show the cells in `shown`. #}
{% from "common/formulas.sql" import impossible %}
{% from "score/contributions.sql" import carried, of_values, with_prior with context %}
{% include "score/rows.sql" %}
{% if shown %},
sqlnb_rolled AS (
    SELECT
        r.row_id, s.whole AS term, r.k, SUM(s.share * r.contribution) AS contribution, SUM(s.share * r.zeros) AS zeros
    FROM (
{% call d.joinable(["row_id", "term", "k", "contribution", "zeros"]) %}{{ of_values(rolled) }}{% endcall %}
    ) AS r
    JOIN ({{ shares }}) AS s ON s.term = r.term
    GROUP BY r.row_id, s.whole, r.k
)
{% endif %}

SELECT {% for x in kept %}{{ x }}, {% endfor %}

    k.label AS {{ output[0] | name }}, f.feature AS {{ output[1] | name }}, r.value AS {{ output[2] | name }},
    CASE WHEN r.zeros = 0 THEN r.contribution ELSE r.zeros * {{ impossible() }} END AS {{ output[3] | name }}
FROM (
{% call d.joinable(listed.carry + ["term", "k", "value", "contribution", "zeros"]) %}
{{ with_prior(listed) }}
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
{% endcall %}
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
