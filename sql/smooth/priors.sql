{# Returns: one row a class: label, probability.
   Reads:   state. #}
{% from "common/formulas.sql" import smoothed %}
SELECT
    k.label,
    CASE k.kind
        WHEN 'smoothed' THEN {{ smoothed("k.n", "k.total", "k.size", "k.alpha") }}
        WHEN 'empirical' THEN k.n / k.total
        WHEN 'uniform' THEN {{ 1 | double }} / k.size
        ELSE COALESCE(k.given, 0)
    END AS probability
FROM (
    SELECT
        k.label, k.n, p.kind, p.alpha, SUM(k.n) OVER () AS total, COUNT(*) OVER () AS size,
        g.weight / NULLIF(SUM(g.weight) OVER (), 0) AS given
    FROM {{ state }} AS k
    JOIN {{ state }} AS p ON p.part = 'priors'
    LEFT JOIN {{ state }} AS g ON g.part = 'prior' AND g.label = k.label
    WHERE k.part = 'class'
) AS k
