{# Returns: every gaussian term with every label: term, label, n, mean, variance, and the column's overall variance.
   Reads:   state, which is only counts if it is `bare`.
   With smoothing, a class's variance is at least the overall one over the square of its count, unless the term is of
   format 1, whose row has no `n`. In that count a row is at least 1, however small its weight, so the class's
   'shortfall' is made up. Then the floor is added. A class with no value takes the overall mean and variance.
   Means are averaged as offsets from the least, so that equal ones give a variance of exactly 0. #}
{% set rows %}(c.n + c.n / k.n * COALESCE(s.n, 0)){% endset %}
{% set least %}a.variance / CASE WHEN {{ rows }} > 1 THEN {{ rows }} * {{ rows }} ELSE 1 END{% endset %}
SELECT
    a.term, k.label, COALESCE(c.n, 0) AS n, COALESCE(c.mean, a.mean) AS mean,
    CASE
        WHEN c.n IS NULL THEN a.variance
{% if bare is not defined %}
        WHEN t.n > 0 AND t.alpha > 0 AND c.m2 / c.n < {{ least }} THEN {{ least }}
{% endif %}
        ELSE c.m2 / c.n
    END + {{ 1e-9 | double }} * a.variance AS variance,
    a.variance AS overall
FROM (
    SELECT
        c.term, MAX(c.centre) AS mean,
        SUM(c.m2 + c.n * (c.mean - c.centre) * (c.mean - c.centre)) / SUM(c.n) AS variance
    FROM (
        SELECT c.*, c.anchor + SUM(c.n * (c.mean - c.anchor)) OVER alike / SUM(c.n) OVER alike AS centre
        FROM (
            SELECT c.term, c.n, c.mean, c.m2, MIN(c.mean) OVER (PARTITION BY c.term) AS anchor
            FROM {{ state }} AS c
            WHERE c.part = 'count' AND c.mean IS NOT NULL
        ) AS c
        WINDOW alike AS (PARTITION BY c.term)
    ) AS c
    GROUP BY c.term
) AS a
LEFT JOIN {{ state }} AS t ON t.part = 'term' AND t.term = a.term
CROSS JOIN (SELECT k.label, k.n FROM {{ state }} AS k WHERE k.part = 'class') AS k
LEFT JOIN {{ state }} AS s ON s.part = 'shortfall' AND s.label = k.label
LEFT JOIN {{ state }} AS c ON c.part = 'count' AND c.mean IS NOT NULL AND c.term = a.term AND c.label = k.label
