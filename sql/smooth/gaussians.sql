{# Returns: every gaussian term with every label: term, label, k, weight, n, mean, variance, the column's `overall`
            variance, and the `magnitude` of its means.
   Reads:   state. If it is `bare`, it has only counts, and a class without a value has no row.
   With smoothing, a class's variance is at least the overall one over the square of its count, unless the term is of
   format 1, whose row has no `n`. In that count a row is at least 1, however small its weight, so the class's
   'shortfall' is made up. Then the floor is added. A class with no value takes the overall mean and variance.
   Means are averaged as offsets from the least, so that equal ones give a variance of exactly 0. #}
{% from "smooth/by_class.sql" import by_class %}
{% from "common/formulas.sql" import variance %}
{% set no_number = d.null(Family.FLOAT) %}
{% set alike %}OVER (PARTITION BY c.term){% endset %}
SELECT
    c.term, c.label, c.k, c.weight, COALESCE(c.n, 0) AS n, COALESCE(c.mean, c.centre) AS mean,
    {{ variance("c.n", "c.m2", "c.made_up") }} AS variance, c.overall, c.magnitude
FROM (
    SELECT c.*, SUM(c.m2 + c.n * (c.mean - c.centre) * (c.mean - c.centre)) {{ alike }} / c.total AS overall
    FROM (
        SELECT c.*, c.anchor + SUM(c.n * (c.mean - c.anchor)) {{ alike }} / c.total AS centre
        FROM (
            SELECT
                c.term, c.label, MAX(c.k) AS k, MAX(c.weight) AS weight, MAX(c.made_up) AS made_up,
                MAX(c.n) AS n, MAX(c.mean) AS mean, MAX(c.m2) AS m2, SUM(MAX(c.n)) {{ alike }} AS total,
                MIN(MAX(c.mean)) {{ alike }} AS anchor, MAX(ABS(MAX(c.mean))) {{ alike }} AS magnitude
            FROM (
                SELECT c.term, c.label, c.n, c.mean, c.m2, -1 AS k, {{ no_number }} AS weight,
                    {{ no_number }} AS made_up
                FROM {{ state }} AS c
                WHERE c.part = 'count' AND c.mean IS NOT NULL
{% if bare is not defined %}
                UNION ALL
                SELECT
                    t.term, k.label, NULL, NULL, NULL, {{ "k.k" | sql if numbered is defined else -1 }}, t.weight,
                    CASE WHEN t.n > 0 AND t.alpha > 0 THEN 1 + k.shortfall / k.n END AS made_up
                FROM {{ by_class(state, numbered is defined) }} AS k
                JOIN {{ state }} AS t ON t.part = 'term' AND t.kind = 'gaussian'
{% endif %}
            ) AS c
            GROUP BY c.term, c.label
        ) AS c
    ) AS c
) AS c
WHERE c.total > 0
