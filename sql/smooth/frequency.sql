{# Returns: the weights of categorical values and of tokens: ln P(value | label), smoothed. #}
{% from "formulas.sql" import log_of, no_density, smoothed, zeros_of %}
SELECT p.term, p.value, p.label, p.probability, {{ log_of("p.probability") }} AS weight, {{ zeros_of("p.probability") }} AS zeros, {{ no_density() }}
FROM (
    SELECT g.term, g.value, g.label, {{ smoothed("g.n", "g.class_total", "g.size", "g.alpha") }} AS probability
    FROM ({% include "grid.sql" %}) AS g
) AS p
