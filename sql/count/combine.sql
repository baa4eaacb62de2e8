{# Returns: the counts of some sets of rows taken together, as all.sql gives them.
   Reads:   `parts`: relations of counts, each with a sign. -1 takes its rows out. They may have no `moments`.
   A count that reaches 0, to within rounding, is gone. One that falls below it comes back as part 'negative'.
   Means are averaged as offsets from the least, so equal ones stay exact; deviations add by the parallel-axis rule.
   `peak` remembers the largest m2 that a subtraction started from, which bounds the rounding error. #}
{% set cell %}PARTITION BY c.term, c.label{% endset %}
WITH sqlnb_parts AS (
{% for relation, sign in parts %}
    {{ between(loop, "UNION ALL ") }}SELECT c.part, c.term, c.value, c.label,
        {{ sign }} * c.n AS n, c.mean, {{ sign }} * c.m2 AS m2, c.peak
    FROM {{ relation }} AS c
{% endfor %}
)
SELECT
    CASE WHEN c.n < 0 THEN {{ d.as_text("'negative'" | sql) }} ELSE c.part END AS part,
    c.term, c.value, c.label, ABS(c.n) AS n,
    c.mean, CASE WHEN c.m2 > c.noise THEN c.m2 WHEN c.m2 IS NOT NULL THEN {{ 0 | double }} END AS m2, c.peak
FROM (
    SELECT
        c.part, c.term, c.value, c.label, SUM(c.n) AS n, SUM(ABS(c.n)) AS gross,
        {{ d.null(Family.FLOAT) }} AS mean, {{ d.null(Family.FLOAT) }} AS m2, {{ d.null(Family.FLOAT) }} AS peak,
        {{ 0 | double }} AS noise
    FROM sqlnb_parts AS c
    WHERE c.mean IS NULL
    GROUP BY c.part, c.term, c.value, c.label
{% if moments | default(true) %}
    UNION ALL
    SELECT
        CASE WHEN c.m2 < -1000 * c.noise THEN {{ d.as_text("'negative'" | sql) }} ELSE c.part END,
        c.term, c.value, c.label, c.n, c.gross, c.mean, c.m2, c.peak, c.noise
    FROM (
        SELECT c.*, COALESCE(
            {{ 1e-14 | double }} * c.peak + {{ 1e-15 | double }} * ABS(c.mean) * SQRT(c.peak * c.gross)
            + {{ 1e-30 | double }} * c.mean * c.mean * c.gross, 0
        ) AS noise
        FROM (
            SELECT
                c.part, c.term, c.value, c.label, SUM(c.n) AS n, SUM(ABS(c.n)) AS gross, MAX(c.centre) AS mean,
                SUM(c.m2 + c.n * (c.mean - c.centre) * (c.mean - c.centre)) AS m2,
                CASE WHEN MIN(c.n) < 0 AND MAX(c.m2) >= COALESCE(MAX(c.peak), 0) THEN MAX(c.m2)
                    ELSE MAX(c.peak) END AS peak
            FROM (
                SELECT c.*,
                    c.anchor + SUM(c.n * (c.mean - c.anchor)) OVER ({{ cell }})
                        / NULLIF(SUM(c.n) OVER ({{ cell }}), 0) AS centre
                FROM (
                    SELECT c.*, MIN(c.mean) OVER ({{ cell }}) AS anchor FROM sqlnb_parts AS c WHERE c.mean IS NOT NULL
                ) AS c
            ) AS c
            GROUP BY c.part, c.term, c.value, c.label
        ) AS c
    ) AS c
{% endif %}
) AS c
WHERE ABS(c.n) > {{ 1e-11 | double }} * c.gross AND (c.n > 0 OR c.part NOT IN ('skipped', 'shortfall'))
