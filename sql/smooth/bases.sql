{# Returns: what a score adds up beside the rows of values.sql: part, term, label, k, n, evidence, zeros, mean, scale,
            numerator, denominator.
     'base'      what any known value of the term adds to the class. `n` is the number of those values, and the
                 fraction is the smoothed probability of one that the class has not seen
     'constant'  what no value picks: the prior, as term 0, whose numerator is its probability; a gaussian's density;
                 a Bernoulli term's score for a document without tokens
   Reads:   sqlnb_state, `values` and sqlnb_totals, which is totals.sql. #}
{% from "common/formulas.sql" import log_of, no_density, zeros_of %}
{% set no_number, constant = d.null(Family.FLOAT), d.as_text("'constant'" | sql) %}
{% set state = "sqlnb_state" | sql %}
SELECT
    {{ constant }} AS part, {{ d.as_integer(0) }} AS term, p.label, k.k, {{ no_number }} AS n,
    {{ log_of("p.probability") }} + COALESCE(o.weight, 0) AS evidence,
    {{ d.as_double(zeros_of("p.probability")) }} AS zeros,
    {{ no_density() }}, p.probability AS numerator, {{ no_number }} AS denominator
FROM ({% include "smooth/priors.sql" %}) AS p
JOIN sqlnb_state AS k ON k.part = 'class' AND k.label = p.label
LEFT JOIN sqlnb_state AS o ON o.part = 'offset' AND o.label = p.label
{% if gaussians %}
UNION ALL
SELECT
    {{ constant }}, g.term, g.label, k.k, {{ no_number }}, g.evidence * t.weight, 0, g.mean, g.scale * t.weight,
    {{ no_number }}, {{ no_number }}
FROM ({% include "smooth/gaussian.sql" %}) AS g
JOIN sqlnb_state AS k ON k.part = 'class' AND k.label = g.label
JOIN sqlnb_state AS t ON t.part = 'term' AND t.term = g.term
{% endif %}
{% for method in methods %}
{% from "smooth/" ~ method ~ ".sql" import of_totals with context %}
UNION ALL
SELECT
    {{ d.as_text("'base'" | sql) }}, b.term, b.label, b.k, b.known, b.evidence * b.weight, b.zeros, {{ no_density() }},
    b.numerator, b.denominator
FROM (SELECT b.*, {{ of_totals() }} FROM sqlnb_totals AS b WHERE b.kind = {{ method | text }}) AS b
{% endfor %}
{% if "bernoulli" in methods %}
{% from "smooth/bernoulli.sql" import all_absent with context %}
UNION ALL
SELECT
    {{ constant }}, a.term, a.label, a.k, {{ no_number }}, a.evidence, a.zeros, {{ no_density() }},
    {{ no_number }}, {{ no_number }}
FROM ({{ all_absent() }}) AS a
{% endif %}
