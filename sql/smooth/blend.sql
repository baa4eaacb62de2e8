{# The evidence of tokens under --auto: a blend of formulas, with shares for each length of run.
     units  a token's count with a label, in units of the term's alpha; `total` is its sum over the labels
     share  the label's share of all tokens in runs of that length
     r      units / share: the count, were all labels equally wordy
   Each formula is 0 where the count is, but for `complement`, which models of format 1 have. If a model is `dense`
   with it, every token gets a count, perhaps of 0, with every label. #}
{% set formulas = {
    "light": d.ln() ~ "(1 + g.r / 3)",
    "heavy": d.ln() ~ "(1 + g.r / 300)",
    "rare": d.ln() ~ "(1 + g.r / 30) / SQRT(g.total + 1)",
    "pure": d.ln() ~ "(1 + g.r) * g.r_squares / g.r_total / g.r_total",
    "root": "SQRT(g.r / g.r_total) * g.total / (g.total + 1)",
    "others": d.ln() ~ "(1 + g.units / (1.000001e0 - g.share + ABS(g.total - g.units)))",
    "complement": "-" ~ d.ln() ~ "(1 + ABS(g.total - g.units) / (1.000001e0 - g.share))",
} %}

{# The length of the run `c`, of the term `t`. Ready tokens may hold spaces, but never form runs. #}
{% macro run() -%}
{% set words = "LENGTH(c.value) - LENGTH(REPLACE(c.value, ' ', '')) + 1" | sql %}
CASE WHEN t.value IS NOT NULL THEN {{ d.as_double(d.characters("c.value" | sql)) }}
    WHEN t.n > 1 THEN {{ d.as_double(words) }} ELSE 1 END
{%- endmacro %}

{% macro _with_every_label(seen) %}
(
    SELECT
        c.term, c.value, k.label AS label, SUM(CASE WHEN c.label = k.label THEN c.n ELSE 0 END) AS n,
        MAX(c.alpha) AS alpha, MAX(c.weight) AS weight
    FROM {{ seen }} AS c
    JOIN sqlnb_state AS k ON k.part = 'class'
    GROUP BY c.term, c.value, k.label
)
{%- endmacro %}

{% macro of_counts(seen) %}
SELECT
    g.term, g.value, g.label, g.n, g.weight,
{% for name, formula in formulas.items() %}
    {{ between(loop, "+ ") }}COALESCE(f.{{ name | sql }}_share, 0) * {{ formula | sql }}
{% endfor %}
    AS evidence, 0 AS zeros, 0 AS shared
FROM (
    SELECT
        g.*, SUM(g.units) OVER token AS total, SUM(g.r) OVER token AS r_total, SUM(g.r * g.r) OVER token AS r_squares
    FROM (
        SELECT g.*, COALESCE(g.units / NULLIF(g.share, 0), 0) AS r
        FROM (
            SELECT
                g.*,
                SUM(g.units) OVER (PARTITION BY g.term, g.run, {{ d.text_key("g.label" | sql) }})
                    / SUM(g.units) OVER (PARTITION BY g.term, g.run) AS share
            FROM (
                SELECT
                    c.term, c.value, c.label, c.n, c.weight, c.n / c.alpha AS units,
                    {{ run() }} AS run
                FROM {{ _with_every_label(seen) if dense else seen }} AS c
                JOIN sqlnb_state AS t ON t.part = 'term' AND t.term = c.term
            ) AS g
        ) AS g
    ) AS g
    WINDOW token AS (PARTITION BY g.term, {{ d.text_key("g.value" | sql) }})
) AS g
LEFT JOIN (
    SELECT f.term, f.n AS run
    {%- for name in formulas %},
        SUM(CASE WHEN f.kind = {{ name | text }} THEN f.weight END) AS {{ name | sql }}_share
    {%- endfor %}

    FROM sqlnb_state AS f
    WHERE f.part = 'formula'
    GROUP BY f.term, f.n
) AS f ON f.term = g.term AND f.run = g.run
{% endmacro %}

{% macro of_totals() %}
    b.alpha AS numerator, b.total + b.size * b.alpha AS denominator, 0 AS evidence, 0 AS zeros
{% endmacro %}
