{# Returns: the sums that every metric follows from: part, fold, label, predicted, step, n, a, b, c.
     'cell'  for each fold, actual label, prediction and tenth of probability: the weight `n` of its rows, and their
             weighted probability `a`, log-loss `b` and squared error `c`
     'skipped', 'invalid'  the number of rows without a label, and with a bad weight
     'rank'  for each class `step` in `ranked`: the weight `a` of its rows and `b` of the others, and `c`, the area
             under its ROC curve, unscaled. With `steps`, in about that many pieces, numbered by `fold`.
   Reads:   `predictions`, SELECTs of fold, actual, w, prediction, probability, and p<k> for each of `labels`. #}
{% from "formulas.sql" import valid_weight %}
{% set classes = range(labels | length) %}
{% set epsilon = 2.220446049250313e-16 %}
{# PostgreSQL raises where a product underflows. #}
{% macro squared(p) %}CASE WHEN {{ p | sql }} > {{ 1e-30 | double }} THEN {{ p | sql }} * {{ p | sql }} ELSE {{ 0 | double }} END{% endmacro %}
{% set chances = [] %}
{% for k in ranked %}{% set p %}r.p{{ k }}{% endset %}{% do chances.append(p) %}{% endfor %}
{% set scored %}
    SELECT r.*, CASE r.actual{% for label in labels %} WHEN {{ label | text }} THEN {{ loop.index0 }}{% endfor %} ELSE -1 END AS truth,
        {{ d.as_text("CASE WHEN r.actual IS NULL THEN 'skipped' WHEN " | sql ~ valid_weight("r.w" | sql) ~ " THEN 'cell' ELSE 'invalid' END" | sql) }} AS part
    FROM (
{{ d.union(predictions) }}
    ) AS r
{% endset %}
{{ d.with_once() }}
{% if folded %}
sqlnb_folded AS {{ d.materialized() }}(
{{ d.once(folded, "sqlnb_folded") }}
),
{% endif %}
sqlnb_scored AS {{ d.materialized() }}(
{{ d.once(scored, "sqlnb_scored") }}
)
SELECT
    r.part, r.fold, r.actual AS label, r.prediction AS predicted, r.step, SUM(r.w) AS n, SUM(r.w * r.probability) AS a,
    SUM(-r.w * LN({{ d.least([d.greatest(["r.chance" | sql, epsilon | double]), (1 - epsilon) | double]) }})) AS b,
    SUM(r.w * (r.squares - 2 * r.chance + 1)) AS c
FROM (
    SELECT
        r.part, r.fold, r.actual, r.prediction, r.probability, {{ d.as_integer(d.floor("10 * r.probability" | sql)) }} AS step,
        CASE WHEN r.part = 'cell' THEN r.w ELSE {{ 1 | double }} END AS w,
        CASE r.truth{% for k in classes %} WHEN {{ k }} THEN r.p{{ k }}{% endfor %} ELSE {{ 0 | double }} END AS chance,
        {% for some in classes | batch(50) %}{{ between(loop, " + ") }}({% for k in some %}{{ between(loop, " + ") }}{{ squared("r.p" ~ k) }}{% endfor %}){% endfor %} AS squares
    FROM sqlnb_scored AS r
) AS r
GROUP BY r.part, r.fold, r.actual, r.prediction, r.step
UNION ALL
{# Each row of another class adds the weight of this class's rows above it, and half of those that it ties with. #}
SELECT 'rank', r.piece, NULL, NULL, r.term, NULL, SUM(r.own), SUM(r.others), SUM(r.others * (r.above - r.own / 2))
FROM (
    SELECT
        r.term, r.own, r.others, SUM(r.own) OVER falling AS above,
{% if steps %}
        {% set piece -%}
        {{ steps // 2 }} * (SUM(r.own) OVER falling / NULLIF(SUM(r.own) OVER whole, 0) + SUM(r.others) OVER falling / NULLIF(SUM(r.others) OVER whole, 0))
        {%- endset %}
        {{ d.as_integer(d.floor(piece)) }} AS piece
{% else %}
        0 AS piece
{% endif %}
    FROM (
        SELECT
            r.term, r.p, SUM(CASE WHEN r.truth = r.term THEN r.w ELSE {{ 0 | double }} END) AS own,
            SUM(CASE WHEN r.truth = r.term THEN {{ 0 | double }} ELSE r.w END) AS others
        FROM ({{ d.unpivot("(SELECT r.* FROM sqlnb_scored AS r WHERE r.part = 'cell')" | sql, ["r.truth" | sql, "r.w" | sql], ranked, {"p": chances}) }}) AS r
        GROUP BY r.term, r.p
    ) AS r
    WINDOW falling AS (PARTITION BY r.term ORDER BY r.p DESC ROWS UNBOUNDED PRECEDING){% if steps %}, whole AS (PARTITION BY r.term){% endif %}

) AS r
GROUP BY r.term, r.piece
