{# Returns: term, label, k, and each gaussian's log density as `log_density` in common/formulas.sql takes it: evidence,
   mean, scale, and in `shared` no slope. #}
{% from "common/formulas.sql" import has_density %}
SELECT
    g.term, g.label, g.k, -{{ d.ln() }}(2 * {{ 3.141592653589793 | double }} * g.variance) / 2 * g.weight AS evidence,
    g.mean, 1 / (2 * g.variance) * g.weight AS scale, {{ d.null(Family.FLOAT) }} AS shared
FROM ({% include "smooth/gaussians.sql" %}) AS g
WHERE {{ has_density() }}
