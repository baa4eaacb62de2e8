{# Returns: for each input row and class, one row for the prior and one for each piece of evidence:
   the `kept` columns, label, feature, value, contribution. A row's contributions to a class sum to its score. #}
{% from "formulas.sql" import impossible %}
{% include "input.sql" %}

SELECT {% for x, name in kept %}{{ x }} AS {{ name }}, {% endfor %}
    {{ label }} AS {{ output[0] | name }}, f.feature AS {{ output[1] | name }}, r.value AS {{ output[2] | name }},
    CASE WHEN r.zeros = 0 THEN r.contribution ELSE r.zeros * {{ impossible() }} END AS {{ output[3] | name }}
FROM (
    SELECT {% for name in carry %}c.{{ name }}, {% endfor %}w.term, w.label, w.value, w.weight AS contribution, {{ d.as_double("w.zeros" | sql) }} AS zeros
    FROM sqlnb_rows AS c
    JOIN sqlnb_weights AS w ON w.term = 0
{% for some in evidence %}
    UNION ALL
    SELECT {% for name in carry %}c.{{ name }}, {% endfor %}w.term, w.label, c.value, {{ some.contribution }}, c.amount * w.zeros
    FROM ({{ some.select }}) AS c
    {{ d.keyed_join() }} {{ d.keyed("sqlnb_weights") }} AS w
        ON w.term = c.term AND {% if some.keyed %}{{ d.same_text("w.value", "c.value") }}{% else %}w.value IS NULL{% endif %}

    WHERE c.amount IS NOT NULL
{% endfor %}
) AS r
LEFT JOIN ({{ features }}) AS f ON f.term = r.term
{% if ordered %}
ORDER BY r.place ASC, r.label ASC, r.term ASC, r.value ASC
{% endif %}
