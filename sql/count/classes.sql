{# Returns: how many rows each class has, how many have no label ('skipped'), and how many a bad weight ('invalid').
   Where weights are under 1, a class's 'shortfall' is what they lack of 1 in all. See smooth/gaussians.sql.
   A live model has nobody to check for the last, so it raises `failure`. #}
{% from "common/formulas.sql" import no_moments, valid_weight %}
{% set rows = d.as_double("COUNT(*)" | sql) %}
SELECT
    CASE WHEN {{ label }} IS NULL THEN 'skipped' WHEN r.valid = 1 THEN r.part ELSE 'invalid' END AS part,
    {{ d.null(Family.INTEGER) }} AS term,
    {{ d.null(Family.TEXT) }} AS value,
    {{ label }} AS label,
    CASE WHEN {{ label }} IS NULL THEN r.seen WHEN r.valid = 1 THEN r.n
        ELSE {{ d.fail(failure) if failure else "r.seen" | sql }} END AS n,
    {{ no_moments() }}
FROM (
{% if weight %}
    SELECT
        r.label, r.valid, r.seen,
        CASE WHEN p.is_class = 1 THEN 'class' ELSE 'shortfall' END AS part,
        CASE WHEN p.is_class = 1 THEN r.n ELSE r.shortfall END AS n
    FROM (
        SELECT
            r.label, r.valid, {{ rows }} AS seen, SUM(CASE WHEN r.valid = 1 THEN r.w END) AS n,
            SUM(CASE WHEN r.w > 0 AND r.w < 1 THEN 1 - r.w END) AS shortfall
        FROM (
            SELECT
                {{ group }} AS label, {{ weight }} AS w, CASE WHEN {{ valid_weight(weight) }} THEN 1 ELSE 0 END AS valid
            FROM {{ source }} AS src
        ) AS r
        GROUP BY r.label, r.valid
    ) AS r
    CROSS JOIN (SELECT 1 AS is_class UNION ALL SELECT 0) AS p
    WHERE p.is_class = 1 OR (r.valid = 1 AND {{ label }} IS NOT NULL)
{% else %}
    SELECT r.label, 'class' AS part, 1 AS valid, {{ rows }} AS seen, {{ rows }} AS n
    FROM (SELECT {{ group }} AS label FROM {{ source }} AS src) AS r
    GROUP BY r.label
{% endif %}
) AS r
