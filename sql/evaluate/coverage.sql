{# Returns: a bounded number of levels of the prediction's probability:
     p, next_p    the level, and the next lower probability that a row has, or -1
     own, others  the weight of the right predictions, and of the wrong ones, from the level up
   Of the levels alike in accuracy and in their share of the rows, to one part in `positive_steps`, the lowest is kept.
   So that there is little to sort, rows whose odds differ by less than a ten-thousandth may be taken together.
   Reads:   `counted`, a relation of w and probability where `is_right` may hold; and the macros of sums.sql. #}
{% set sure = clipped("r.probability") %}
SELECT MIN(r.p) AS p, MIN(r.next_p) AS next_p, MAX(r.own) AS own, MAX(r.others) AS others
FROM (
    SELECT
        r.p, COALESCE(lead({{ d.as_double("r.highest" | sql) }}) OVER (ORDER BY r.p DESC), -1) AS next_p,
        SUM(r.own) OVER falling AS own, SUM(r.others) OVER falling AS others, SUM(r.own + r.others) OVER () AS total
    FROM (
        SELECT
            MIN(r.probability) AS p, MAX(r.probability) AS highest,
            SUM(CASE WHEN {{ is_right }} THEN r.w ELSE {{ zero }} END) AS own,
            SUM(CASE WHEN {{ is_right }} THEN {{ zero }} ELSE r.w END) AS others
        FROM {{ counted }} AS r
        {# Half a step keeps even odds, which many rows may have, away from an edge. #}
        GROUP BY {{ d.floor("10000 * LN(%s / (1 - %s)) + 0.5" | format(sure, sure) | sql) }}
    ) AS r
    WINDOW falling AS (ORDER BY r.p DESC ROWS UNBOUNDED PRECEDING)
) AS r
WHERE r.p - r.next_p > {{ least_gap | double }} * r.p * (1 - r.p)
GROUP BY {{ step(positive_steps, "r.own / (r.own + r.others)") }},
    {{ step(positive_steps, "(r.own + r.others) / r.total") }}
