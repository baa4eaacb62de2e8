{# Returns: everything that a score adds up: term, value, label, probability, weight, zeros, mean, scale.
     weight  the log of the factor, less any factors of 0, times the term's own weight
     zeros   the number of factors of 0
   The prior is term 0. A term's constants have a NULL value.
   Reads:   state, through the `methods` in methods/. #}
{% from "formulas.sql" import log_of, no_density, zeros_of %}
{% if d.name_once is defined %}{{ d.name_once(state, "sqlnb_state" | sql) }}{% set state = "sqlnb_state" | sql %}{% endif %}
SELECT
    0 AS term, {{ d.null(Family.TEXT) }} AS value, p.label, p.probability,
    {{ log_of("p.probability") }} + COALESCE(o.weight, 0) AS weight, {{ zeros_of("p.probability") }} AS zeros, {{ no_density() }}
FROM ({% include "smooth/priors.sql" %}) AS p
LEFT JOIN {{ state }} AS o ON o.part = 'offset' AND o.label = p.label
{% for method in methods %}
UNION ALL
SELECT m.term, m.value, m.label, m.probability, m.weight * t.weight, m.zeros, m.mean, m.scale * t.weight
FROM (
{% include "smooth/" ~ method ~ ".sql" %}

) AS m
JOIN {{ state }} AS t ON t.part = 'term' AND t.term = m.term
{% endfor %}
