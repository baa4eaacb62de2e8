{# <model>_gaussians #}
SELECT t.feature, {{ label }} AS label, r.n, r.mean, r.variance
FROM ({% include target_kind.template("smooth/gaussians.sql") %}) AS r
JOIN {{ state }} AS t ON t.part = 'term' AND t.term = r.term
