{# Returns: the sums that every metric follows from. Each `part` uses some of the columns:
     'cell'     for each fold, block, label, prediction and band of its probability: the weight `n` of its rows, and
                their weighted probability `a`, log-loss `b` and squared error `c`
     'skipped', 'invalid'  the number `n` of rows without a label, and with a bad weight
     'rank'     the rows of ranking.sql
     'level'    the rows of coverage.sql
     'bin'      with `blocks`, for each block and narrow `step` in the positive class's log odds: the weight `n` of
                that class's rows and `a` of the others
   Reads:   `predictions`, SELECTs of fold, block, actual, w, prediction, probability, and p<k> for each of `labels`. #}
{% from "evaluate/sums.sql" import band, clipped, part, step, times with context %}
{% set classes = range(labels | length) %}
{% set zero, no_number = 0 | double, d.null(Family.FLOAT) %}
{% set counted = "(SELECT r.* FROM sqlnb_scored AS r WHERE r.part = 'cell' AND r.w > 0)" | sql %}
{% set is_right %}{{ d.as_text("r.actual" | sql) }} = r.prediction{% endset %}
{% set chances = [] %}{% for k in classes %}{% do chances.append(("r.p" ~ k) | sql) %}{% endfor %}
{% set pairs %}({{ d.unpivot(counted, ["r.truth" | sql, "r.w" | sql], classes | list, {"p": chances}) }}){% endset %}
{% set is_own = "r.truth = r.term" | sql %}
{% set sizes -%}
SELECT r.truth AS term, r.w AS all_own, SUM(r.w) OVER () - r.w AS all_others
FROM (SELECT r.truth, SUM(r.w) AS w FROM {{ counted }} AS r GROUP BY r.truth) AS r
{%- endset %}
{% set scored %}
    SELECT
        r.*, {{ part() }} AS part,
        CASE r.actual{% for k in classes %} WHEN {{ labels[k] | text }} THEN {{ k }}{% endfor %} ELSE -1 END AS truth
    FROM (
{{ d.union(predictions) }}
    ) AS r
{% endset %}
{% include "evaluate/scored.sql" %}

SELECT
    r.part, r.fold, r.block, r.actual AS label, r.prediction AS predicted, r.step,
    SUM(r.w) AS n, SUM(r.w * r.probability) AS a, SUM(-r.w * LN({{ clipped("r.chance") }})) AS b,
    SUM(r.w * (r.squares - 2 * r.chance + 1)) AS c, {{ no_number }} AS d, {{ no_number }} AS e, {{ no_number }} AS f
FROM (
    SELECT
        r.part, r.fold, r.block, r.actual, r.prediction, r.probability, {{ band("r.probability") }} AS step,
        CASE WHEN r.part = 'cell' THEN r.w ELSE {{ 1 | double }} END AS w,
        CASE r.truth{% for k in classes %} WHEN {{ k }} THEN r.p{{ k }}{% endfor %} ELSE {{ zero }} END AS chance,
{% for some in classes | batch(50) %}
        {{ between(loop, "+ ") }}(
            {%- for k in some %}{{ between(loop, " + ") }}{{ times("r.p" ~ k, "r.p" ~ k) }}{% endfor %})
{% endfor %}
        AS squares
    FROM sqlnb_scored AS r
) AS r
GROUP BY r.part, r.fold, r.block, r.actual, r.prediction, r.step
UNION ALL
SELECT 'rank', r.band, NULL, NULL, NULL, r.term, r.p, r.next_p, r.own, r.others, r.area, r.precisions, r.probability
FROM (
{% include "evaluate/ranking.sql" %}

) AS r
UNION ALL
SELECT 'level', NULL, NULL, NULL, NULL, NULL, r.p, r.next_p, r.own, r.others, NULL, NULL, NULL
FROM (
{% include "evaluate/coverage.sql" %}

) AS r
{% if blocks and positive is not none %}
{% set p = clipped("r.p" ~ positive) %}
{% set log_odds %}20 * LN({{ p }} / (1 - {{ p }})){% endset %}
UNION ALL
SELECT 'bin', NULL, r.block, NULL, NULL, r.step, SUM(r.own), SUM(r.w - r.own), NULL, NULL, NULL, NULL, NULL
FROM (
    SELECT
        r.block, {{ d.as_integer(d.floor(log_odds)) }} AS step, r.w,
        CASE WHEN r.truth = {{ positive }} THEN r.w ELSE {{ zero }} END AS own
    FROM sqlnb_scored AS r
    WHERE r.part = 'cell'
) AS r
GROUP BY r.block, r.step
{% endif %}
