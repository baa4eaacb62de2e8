{# Returns: one row a class: label, probability.
   Reads:   state. #}
{% from "common/formulas.sql" import smoothed %}
SELECT
    k.label,
    CASE p.kind
        WHEN 'smoothed' THEN {{ smoothed("k.n", "a.total", "a.size", "p.alpha") }}
        WHEN 'empirical' THEN k.n / a.total
        WHEN 'uniform' THEN {{ 1 | double }} / a.size
        ELSE COALESCE(g.weight / NULLIF(a.given, 0), 0)
    END AS probability
FROM {{ state }} AS k
CROSS JOIN (SELECT p.kind, p.alpha FROM {{ state }} AS p WHERE p.part = 'priors') AS p
CROSS JOIN (
    SELECT SUM(k.n) AS total, COUNT(*) AS size, SUM(g.weight) AS given
    FROM {{ state }} AS k
    LEFT JOIN {{ state }} AS g ON g.part = 'prior' AND g.label = k.label
    WHERE k.part = 'class'
) AS a
LEFT JOIN {{ state }} AS g ON g.part = 'prior' AND g.label = k.label
WHERE k.part = 'class'
