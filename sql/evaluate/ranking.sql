{# Returns: for each class `term`, a bounded number of thresholds on its probability:
     p, next_p    the threshold, and the next lower probability that a row has, or -1
     own, others  the weight of the class's rows, and of the others, from the threshold up
     area, precisions, probability  shares of the sums for ROC AUC, average precision and the band's calibration
   Of the thresholds alike in precision, recall and false positive rate, to one part in `steps`, the lowest is kept.
   Recall is taken before the threshold's own rows, so the first threshold to reach each step is among them.
   Reads:   `pairs`, a relation of term, p and w for each row and class, where `is_own` holds if the row is of that
            class; `sizes`, a SELECT of term, all_own and all_others; and the macros of sums.sql. #}
{% set own_steps = "r.steps" | sql %}
SELECT
    r.term, r.band, MIN(r.p) AS p, MIN(COALESCE(r.next_p, -1)) AS next_p,
    MAX(r.own_above) AS own, MAX(r.others_above) AS others,
    {# Each row of another class adds the weight of this class's rows above it, and half of those that it ties with. #}
    SUM(r.others * (r.own_above - r.own / 2)) AS area,
    SUM(r.own * r.own_above / (r.own_above + r.others_above)) AS precisions,
    SUM({{ times("r.p", "(r.own + r.others)") }}) AS probability
FROM (
    SELECT
        r.*, t.all_own, t.all_others,
{% if positive is none %}
        {{ steps }} AS steps, 0 AS band
{% else %}
        CASE WHEN r.term = {{ positive }} THEN {{ positive_steps }} ELSE {{ steps }} END AS steps,
        CASE WHEN r.term = {{ positive }} THEN {{ band("r.p") }} ELSE 0 END AS band
{% endif %}
    FROM (
        SELECT
            r.*, SUM(r.own) OVER falling AS own_above, SUM(r.others) OVER falling AS others_above,
            lead({{ d.as_double("r.p" | sql) }}) OVER (PARTITION BY r.term ORDER BY r.p DESC) AS next_p
        FROM (
            SELECT
                r.term, r.p, SUM(CASE WHEN {{ is_own }} THEN r.w ELSE {{ zero }} END) AS own,
                SUM(CASE WHEN {{ is_own }} THEN {{ zero }} ELSE r.w END) AS others
            FROM {{ pairs }} AS r
            GROUP BY r.term, r.p
        ) AS r
        WINDOW falling AS (PARTITION BY r.term ORDER BY r.p DESC ROWS UNBOUNDED PRECEDING)
    ) AS r
    JOIN ({{ sizes }}) AS t ON t.term = r.term
) AS r
GROUP BY
    r.term, r.band, SIGN(r.own), {{ step(own_steps, "r.own_above / (r.own_above + r.others_above)") }},
    {{ step(own_steps, "(r.own_above - r.own) / r.all_own") }},
    {{ step(own_steps, "r.others_above / NULLIF(r.all_others, 0)") }}
