{# Returns: problem, term: what is wrong with `state`, the counts that are left after a subtraction.
     'negative'   a count fell below 0, or is left over from a class that has no rows
     'imprecise'  a variance lost over six digits. A class that is left with one value has a variance of exactly 0,
                  which is believed if the column still varies about as much as the class did. #}
SELECT 'negative' AS problem, c.term
FROM {{ state }} AS c
WHERE c.part = 'negative' OR (c.part = 'count' AND c.label NOT IN (SELECT k.label FROM {{ state }} AS k WHERE k.part = 'class'))
UNION ALL
SELECT 'imprecise', c.term
FROM {{ state }} AS c
JOIN ({% include "smooth/gaussians.sql" %}) AS g ON g.term = c.term AND g.label = c.label
WHERE c.peak > {{ 1e6 | double }} * c.n * g.variance AND (c.m2 > 0 OR c.peak > 1000 * (c.n + 1) * g.overall)
ORDER BY 1 DESC
LIMIT 1
