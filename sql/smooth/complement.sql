{# Returns: the weights of the complement model: -ln P(token | any other label), smoothed. #}
{% from "formulas.sql" import no_density, smoothed %}
SELECT p.term, p.value, p.label, p.probability, -LN(p.probability) AS weight, 0 AS zeros, {{ no_density() }}
FROM (
    SELECT g.term, g.value, g.label, {{ smoothed("(g.value_total - g.n)", "(g.total - g.class_total)", "g.size", "g.alpha") }} AS probability
    FROM ({% include "grid.sql" %}) AS g
) AS p
