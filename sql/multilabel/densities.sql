{# Returns: the columns of smooth/densities.sql for the label's log density less the rest's. That is one parabola, with
   its slope in `shared`. It is written round the mean of the narrower of the two, where digits would be lost first. #}
{% from "common/formulas.sql" import has_density %}
SELECT
    g.term, g.label, g.k,
    ({{ d.ln() }}(g.rest_variance / g.variance) + g.side * g.gap * g.gap / g.wider) / 2 * g.weight AS evidence,
    CASE WHEN g.side > 0 THEN g.mean ELSE g.rest_mean END AS mean,
    (1 / g.variance - 1 / g.rest_variance) / 2 * g.weight AS scale, g.gap / g.wider * g.weight AS shared
FROM (
    SELECT
        g.*, g.mean - g.rest_mean AS gap, CASE WHEN g.variance < g.rest_variance THEN 1 ELSE -1 END AS side,
        {{ d.greatest(["g.variance" | sql, "g.rest_variance" | sql]) }} AS wider
    FROM ({% include "multilabel/gaussians.sql" %}) AS g
    WHERE {{ has_density() }}
) AS g
