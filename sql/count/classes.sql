{# Returns: how many rows each class has, how many have no label ('skipped'), and how many a bad weight ('invalid').
   A live model has nobody to check for the last, so it raises `failure`. #}
{% from "common/formulas.sql" import no_moments, valid_weight %}
SELECT
    CASE WHEN {{ label }} IS NULL THEN 'skipped' WHEN r.valid = 1 THEN 'class' ELSE 'invalid' END AS part,
    {{ d.null(Family.INTEGER) }} AS term,
    {{ d.null(Family.TEXT) }} AS value,
    {{ label }} AS label,
    CASE WHEN {{ label }} IS NULL THEN r.seen WHEN r.valid = 1 THEN r.n
        ELSE {{ d.fail(failure) if failure else "r.seen" | sql }} END AS n,
    {{ no_moments() }}
FROM (
{% if weight %}
    SELECT r.label, r.valid, COUNT(*) AS seen, SUM(CASE WHEN r.valid = 1 THEN r.w END) AS n
    FROM (
        SELECT {{ group }} AS label, {{ weight }} AS w, CASE WHEN {{ valid_weight(weight) }} THEN 1 ELSE 0 END AS valid
        FROM {{ source }} AS src
    ) AS r
    GROUP BY r.label, r.valid
{% else %}
    SELECT r.label, 1 AS valid, COUNT(*) AS seen, COUNT(*) AS n
    FROM (SELECT {{ group }} AS label FROM {{ source }} AS src) AS r
    GROUP BY r.label
{% endif %}
) AS r
