{# Returns: the `moment` before which some of the labelled rows lie, and as near to three quarters of them as can be. #}
SELECT r.moment
FROM (
    SELECT
        r.moment, SUM(r.n) OVER (ORDER BY r.moment ROWS UNBOUNDED PRECEDING) - r.n AS earlier,
        SUM(r.n) OVER () AS total
    FROM (
        {% call(source) scan(source, d.barrier()) %}
        SELECT {{ moment }} AS moment, COUNT(*) AS n
        FROM {{ source }} AS src
        WHERE {{ label }} IS NOT NULL AND {{ moment }} IS NOT NULL
        GROUP BY 1
        {% endcall %}
    ) AS r
) AS r
WHERE r.earlier > 0
ORDER BY ABS(4 * r.earlier - 3 * r.total) ASC, r.earlier ASC
LIMIT 1
