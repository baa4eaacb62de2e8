{# Returns: every gaussian term with every label: term, label, n, mean, variance, and the column's overall variance.
   Reads:   state.
   The variance includes the floor. A class with no value takes the overall mean and variance.
   Means are averaged as offsets from the least, so that equal ones give a variance of exactly 0. #}
WITH sqlnb_moments AS (
    SELECT c.term, c.label, c.n, c.mean, c.m2, MIN(c.mean) OVER (PARTITION BY c.term) AS anchor
    FROM {{ state }} AS c
    WHERE c.part = 'count' AND c.mean IS NOT NULL
)
SELECT
    a.term, k.label, COALESCE(c.n, 0) AS n, COALESCE(c.mean, a.mean) AS mean,
    COALESCE(c.m2 / c.n, a.variance) + {{ 1e-9 | double }} * a.variance AS variance,
    a.variance AS overall
FROM (
    SELECT c.term, MAX(m.mean) AS mean, SUM(c.m2 + c.n * (c.mean - m.mean) * (c.mean - m.mean)) / SUM(c.n) AS variance
    FROM sqlnb_moments AS c
    JOIN (
        SELECT c.term, MIN(c.anchor) + SUM(c.n * (c.mean - c.anchor)) / SUM(c.n) AS mean FROM sqlnb_moments AS c GROUP BY c.term
    ) AS m ON m.term = c.term
    GROUP BY c.term
) AS a
CROSS JOIN (SELECT k.label FROM {{ state }} AS k WHERE k.part = 'class') AS k
LEFT JOIN sqlnb_moments AS c ON c.term = a.term AND c.label = k.label
