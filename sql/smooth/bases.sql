{# Returns: what a score adds up beside the rows of values.sql: part, term, label, k, n, evidence, zeros, mean, scale,
            shared, kind, numerator, denominator.
     'base'      what any known value of the term adds to the class. `n` is the number of those values, and the
                 fraction is the smoothed probability of one that the class has not seen
     'constant'  what no value picks: the prior, as term 0, whose numerator is its probability; a row of
                 densities.sql; a Bernoulli term's score with no token
   Reads:   sqlnb_state, `values` and sqlnb_totals, which is totals.sql. #}
{% from "common/formulas.sql" import no_density %}
{% set no_number, constant = d.null(Family.FLOAT), d.as_text("'constant'" | sql) %}
{% set state, numbered = "sqlnb_state" | sql, true %}
SELECT
    {{ constant }} AS part, {{ d.as_integer(0) }} AS term, p.label, p.k, {{ no_number }} AS n,
    p.evidence, {{ d.as_double("p.zeros" | sql) }} AS zeros, {{ no_density() }}, {{ no_number }} AS shared,
    p.kind, p.probability AS numerator, {{ no_number }} AS denominator
FROM ({% include target_kind.template("smooth/priors.sql") %}) AS p
{% if gaussians %}
UNION ALL
SELECT {{ constant }} AS part, g.term, g.label, g.k, NULL, g.evidence, 0, g.mean, g.scale, g.shared, NULL, NULL, NULL
FROM ({% include target_kind.template("smooth/densities.sql") %}) AS g
{% endif %}
{% for method in methods %}
{% from target_kind.template("smooth/" ~ method ~ ".sql") import of_totals with context %}
UNION ALL
SELECT
    {{ d.as_text("'base'" | sql) }} AS part, b.term, b.label, b.k, b.known, b.evidence * b.weight, b.zeros, NULL, NULL,
    NULL, b.kind, b.numerator, b.denominator
FROM (SELECT b.*, {{ of_totals() }} FROM sqlnb_totals AS b WHERE b.kind = {{ method | text }}) AS b
{% endfor %}
{% if "bernoulli" in methods %}
{% from target_kind.template("smooth/bernoulli.sql") import all_absent with context %}
UNION ALL
SELECT {{ constant }} AS part, a.term, a.label, a.k, NULL, a.evidence, a.zeros, NULL, NULL, NULL, NULL, NULL, NULL
FROM ({{ all_absent() }}) AS a
{% endif %}
