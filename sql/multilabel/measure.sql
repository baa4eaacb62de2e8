{# Returns: the sums that every metric follows from, in the columns of evaluate/measure.sql. Its parts 'skipped',
   'invalid', 'rank' and 'level' are the same here. A pair is one row with one of `labels`. The other parts are
     'cell'    for each fold, block and band of the prediction's probability: the weight `n` of the rows, `a` of those
               whose labels are all right, `b` of those whose only label is the `commonest`, and `c` of those with none
     'pair'    for each fold, block, label's number `step`, band `e` of its probability, and whether `f` it is given at
               any threshold: the weight `n` of the pairs, `a` of the true ones, and their weighted probability `b`,
               log-loss `c` and squared error `d`
     'given'   for each fold, block and label: the weight `n` of the rows given it, and `a` of those that have it
     'had'     the weight `n` of the rows that have it, though it be none of `labels`
     'pooled'  the rows of coverage.sql for all pairs, where one is its `own` if it is true
   Reads:   `predictions`, SELECTs of predictions.sql. #}
{% from "evaluate/sums.sql" import band, clipped, part, step, times with context %}
{% set zero, no_number = 0 | double, d.null(Family.FLOAT) %}
{% set scored %}
    SELECT r.*, {{ part() }} AS part
    FROM (
{{ d.union(predictions) }}
    ) AS r
{% endset %}
{# MySQL needs the barrier to read a list of these rows. #}
{% set rows %}(SELECT r.* FROM sqlnb_scored AS r WHERE r.part = 'cell' AND r.w > 0{{ d.barrier() }}){% endset %}
{% set columns = {"p": [], "value": labels | map("text") | list} %}
{% for _ in labels %}{% do columns.p.append(("r.p" ~ loop.index0) | sql) %}{% endfor %}
{% set carry = ["r.fold", "r.block", "r.w", "r.labels", "r.given_from"] | map("sql") | list %}
{% set pairs %}
SELECT
    r.fold, r.block, r.term, r.p, r.w, CASE WHEN r.p >= r.given_from THEN 1 ELSE 0 END AS is_certain,
    CASE WHEN {{ d.has_item("r.labels" | sql, "r.value" | sql) }} THEN r.w ELSE {{ zero }} END AS own
FROM ({{ d.unpivot(rows, carry, range(labels | length) | list, columns) }}) AS r
{% endset %}
{% macro each(list) %}({{ d.explode(rows, carry, list | sql) }}) AS t{% endmacro %}
{% include "evaluate/scored.sql" %},
sqlnb_pairs AS {{ d.materialized() }}(
{{ d.once(pairs, "sqlnb_pairs") }}
)
SELECT
    r.part, r.fold, r.block, {{ d.null(Family.TEXT) }} AS label, {{ d.null(Family.TEXT) }} AS predicted, r.step,
    SUM(r.w) AS n, SUM(r.w * r.is_right) AS a, SUM(r.w * r.is_commonest) AS b,
    SUM(r.w * r.is_empty) AS c, {{ no_number }} AS d, {{ no_number }} AS e, {{ no_number }} AS f
FROM (
    SELECT
        r.part, r.fold, r.block, {{ band("r.probability") }} AS step, r.is_right,
        CASE WHEN r.part = 'cell' THEN r.w ELSE {{ 1 | double }} END AS w,
        CASE WHEN {{ d.list_length("r.labels" | sql) }} = 1 AND {{ d.has_item("r.labels" | sql, commonest | text) }}
            THEN 1 ELSE 0 END AS is_commonest,
        CASE WHEN {{ d.list_length("r.labels" | sql) }} = 0 THEN 1 ELSE 0 END AS is_empty
    FROM sqlnb_scored AS r
) AS r
GROUP BY r.part, r.fold, r.block, r.step
UNION ALL
SELECT
    'pair', r.fold, r.block, NULL, NULL, r.term, SUM(r.w), SUM(r.own), SUM({{ times("r.p", "r.w") }}),
    SUM(-r.w * LN({{ clipped("r.chance") }})), SUM(r.w * (1 - r.chance) * (1 - r.chance)), r.band, r.is_certain
FROM (
    SELECT r.*, {{ band("r.p") }} AS band, CASE WHEN r.own > 0 THEN r.p ELSE 1 - r.p END AS chance FROM sqlnb_pairs AS r
) AS r
GROUP BY r.fold, r.block, r.term, r.band, r.is_certain
UNION ALL
SELECT
    'given', t.fold, t.block, t.token, NULL, NULL, SUM(t.w),
    SUM(CASE WHEN {{ d.has_item("t.labels" | sql, "t.token" | sql) }} THEN t.w ELSE {{ zero }} END),
    NULL, NULL, NULL, NULL, NULL
FROM {{ each("r.predicted") }}
GROUP BY t.fold, t.block, t.token
UNION ALL
SELECT 'had', t.fold, t.block, t.token, NULL, NULL, SUM(t.w), NULL, NULL, NULL, NULL, NULL, NULL
FROM {{ each("r.labels") }}
GROUP BY t.fold, t.block, t.token
UNION ALL
SELECT 'rank', r.band, NULL, NULL, NULL, r.term, r.p, r.next_p, r.own, r.others, r.area, r.precisions, r.probability
FROM (
{% set sizes -%}
SELECT r.term, SUM(r.own) AS all_own, SUM(r.w - r.own) AS all_others FROM sqlnb_pairs AS r
GROUP BY r.term HAVING SUM(r.own) > 0
{%- endset %}
{% with pairs = "sqlnb_pairs" | sql, is_own = "r.own > 0" | sql, positive = none %}
{% include "evaluate/ranking.sql" %}
{% endwith %}
) AS r
{% set curves = {
    "level": ("r.is_right", "r.probability", rows),
    "pooled": ("r.own", "CASE WHEN r.is_certain = 1 THEN 1 ELSE r.p END", "sqlnb_pairs"),
} %}
{% for name, (hit, probability, relation) in curves.items() %}
{% set counted %}(
    SELECT r.w, {{ hit | sql }} AS hit, {{ probability | sql }} AS probability FROM {{ relation | sql }} AS r
){% endset %}
{% set is_right = "r.hit > 0" | sql %}
UNION ALL
SELECT {{ name | text }}, NULL, NULL, NULL, NULL, NULL, r.p, r.next_p, r.own, r.others, NULL, NULL, NULL
FROM (
{% include "evaluate/coverage.sql" %}
) AS r
{% endfor %}
