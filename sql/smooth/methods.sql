{# Returns: everything that a score adds up: term, value, label, numerator, denominator, evidence, zeros, mean, scale.
   Reads:   counts and state, through the `methods`, which are files in this folder.
   What a value adds to a class's score is the sum of up to three rows, so no grid of values by classes is needed:
     a label and no value   the base: what any known value adds to that class
     a value and no label   what that value adds to every class. Each known value has this row
     both                   what is added because the value was seen with that class
   The rows' numerators, and their denominators, add up likewise to those of the smoothed probability.
   A row with no denominator is a constant, which no value picks: the prior, as term 0, or a gaussian.
   `zeros` counts factors of 0, which `evidence` leaves out.
   Evidence includes the term's weight, if the terms are `weighted`. #}
{% from "common/formulas.sql" import log_of, no_density, no_value, zeros_of %}
{% set no_number = d.null(Family.FLOAT) %}
{% set weight = (" * t.weight" if weighted else "") | sql %}
SELECT
    0 AS term, {{ no_value() }}, p.label, p.probability AS numerator, {{ no_number }} AS denominator,
    {{ log_of("p.probability") }} + COALESCE(o.weight, 0) AS evidence, {{ zeros_of("p.probability") }} AS zeros,
    {{ no_density() }}
FROM ({% include "smooth/priors.sql" %}) AS p
LEFT JOIN {{ state }} AS o ON o.part = 'offset' AND o.label = p.label
{% for method in methods %}
UNION ALL
{% if method == "gaussian" %}
SELECT
    m.term, {{ no_value() }}, m.label, {{ no_number }} AS numerator, {{ no_number }} AS denominator,
    m.evidence{{ weight }} AS evidence, 0 AS zeros, m.mean, m.scale{{ weight }} AS scale
{% else %}
SELECT
    m.term, m.value, m.label, m.numerator, m.denominator, m.evidence{{ weight }} AS evidence, m.zeros,
    {{ no_density() }}
{% endif %}
FROM (
{% include "smooth/" ~ method ~ ".sql" %}

) AS m
{% if weighted %}
JOIN {{ state }} AS t ON t.part = 'term' AND t.term = m.term
{% endif %}
{% endfor %}
