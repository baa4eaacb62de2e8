{# Returns: term, label, evidence, mean, scale: each class's normal density, as `log_density` in
   common/formulas.sql takes it.
   A constant column has none; nor has one that varies only by rounding, or too little to divide by. #}
SELECT
    g.term, g.label, -LN(2 * {{ 3.141592653589793 | double }} * g.variance) / 2 AS evidence,
    g.mean, 1 / (2 * g.variance) AS scale
FROM (
    SELECT g.*, MAX(ABS(g.mean)) OVER (PARTITION BY g.term) AS magnitude
    FROM ({% include "smooth/gaussians.sql" %}) AS g
) AS g
WHERE SQRT(g.overall) > {{ 2e-16 | double }} * g.magnitude + {{ 1e-40 | double }}
