{# Returns: problem, term: what is wrong with `state`, the counts that are left after a subtraction.
     'negative'   a count fell below 0, is left over from a class that has no rows, or is of more rows than its class
                  has. A row has one value of each `single` term, and each token of a `once` term at most once.
     'imprecise'  a variance lost over six digits. A class that is left with one value has a variance of exactly 0,
                  which is believed if the column still varies about as much as the class did. #}
SELECT 'negative' AS problem, c.term
FROM {{ state }} AS c
WHERE c.part = 'negative'
UNION ALL
SELECT 'negative', c.term
FROM (
    SELECT
        c.term, c.label,
        CASE WHEN c.term IN ({{ (single or [0]) | join }}) THEN SUM(c.n)
            WHEN c.term IN ({{ (once or [0]) | join }}) THEN MAX(c.n) END AS least_rows
    FROM {{ state }} AS c
    WHERE c.part = 'count'
    GROUP BY c.term, c.label
) AS c
LEFT JOIN {{ state }} AS k ON k.part IN ('class', 'all') AND k.label = c.label
WHERE k.n IS NULL OR c.least_rows > k.n + {{ 1e-9 | double }} * {{ total | double }}
UNION ALL
{# A NULL value counts the documents of a Bernoulli term, and no token is in more than all of them. #}
SELECT 'negative', c.term
FROM {{ state }} AS c
WHERE c.part = 'count' AND c.term IN ({{ (bernoulli or [0]) | join }})
GROUP BY c.term, c.label
HAVING MAX(c.n) > SUM(CASE WHEN c.value IS NULL THEN c.n ELSE 0 END) + {{ 1e-9 | double }} * {{ total | double }}
{% if every_row %}
UNION ALL
{# No label has more of anything than all rows have. #}
SELECT 'negative', c.term
FROM {{ state }} AS c
WHERE c.part IN ('class', 'all', 'empty', 'count')
GROUP BY c.term, c.value
HAVING MAX(c.n) > SUM(CASE WHEN c.label = {{ every_row | text }} AND c.part <> 'empty' THEN c.n ELSE 0 END)
    + {{ 1e-9 | double }} * {{ total | double }}
{% endif %}
UNION ALL
SELECT 'imprecise', c.term
FROM {{ state }} AS c
JOIN ({% with bare = true %}{% include "smooth/gaussians.sql" %}{% endwith %}) AS g
    ON g.term = c.term AND g.label = c.label
WHERE c.peak > {{ 1e6 | double }} * c.n * g.variance AND (c.m2 > 0 OR c.peak > 1000 * (c.n + 1) * g.overall)
ORDER BY 1 DESC
LIMIT 1
