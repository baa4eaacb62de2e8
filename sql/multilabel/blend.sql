{# The evidence of tokens under --auto, in log odds: a blend of formulas, with shares for each length of run.
     units  a token's count with a label, in units of the term's alpha; `total` is its count in all rows
     size   the label's rows, in rows of a typical weight; `all_size` is that of all rows, and `share` their ratio
     p, r   the token's precision and recall, were it to predict the label alone
   A formula has a share for all labels, to which a label may add its own. Each is 0 where the count is.
   What a token adds to every label is a constant, `known`, and each formula's sum over the labels, with shares of their
   own. These are mostly negative, so a token that speaks for one label speaks against the others. #}
{% from "multilabel/rest.sql" import with_overall %}
{% from "smooth/blend.sql" import run %}
{% set formulas = {
    "root": "SQRT(g.p)",
    "vote": "g.p",
    "square": "g.p * g.p",
    "key": "g.p * g.p * g.r",
    "excess": "(g.surplus + ABS(g.surplus)) / 2 / SQRT((g.total + 1) * (g.size + 2))",
    "lift": d.ln() ~ "(1 + g.units / g.share / (g.total + 10))",
    "centroid": "g.r * POWER(" ~ d.ln() ~ "((g.all_size + 1) / (g.total + 1)), 2)",
} %}

{% macro _share(name) -%}
SUM(CASE WHEN f.kind = {{ name | text }} THEN f.weight ELSE 0 END) AS {{ name | sql }}_share
{%- endmacro %}

{% macro _common() -%}
SELECT
    t.term, f.n AS run, {{ _share("row") }}, {{ _share("known") }}
{%- for name in formulas %},
    {{ _share(name) }}, {{ _share("all_" ~ name) }}
{%- endfor %}

FROM sqlnb_state AS t
JOIN sqlnb_state AS f ON f.part = 'formula' AND f.term = t.term AND f.label IS NULL
WHERE t.part = 'term'
GROUP BY t.term, f.n
{%- endmacro %}

{% macro _own() -%}
(
    SELECT f.term, f.n AS run, f.label{% for name in formulas %}, {{ _share(name) }}{% endfor %}

    FROM sqlnb_state AS f
    WHERE f.part = 'formula' AND f.label IS NOT NULL
    GROUP BY f.term, f.n, f.label
)
{%- endmacro %}

{% macro of_counts(seen) %}
{% set labels -%}
(SELECT k.label, k.k, k.n, MAX(k.n) OVER () AS all_n FROM sqlnb_state AS k WHERE k.part IN ('class', 'all'))
{%- endset %}
SELECT
    g.term, g.value, g.label, g.n, g.weight, g.evidence, 0 AS zeros,
    g.known + SUM(g.summed) OVER (PARTITION BY g.term, {{ d.text_key("g.value" | sql) }}) AS shared
FROM (
    SELECT
        g.term, g.value, g.label, g.n, g.weight, g.known_share AS known,
        CASE WHEN g.k < 0 THEN 0 ELSE
{% for name, formula in formulas.items() %}
            {{ between(loop, "+ ") }}(g.{{ name | sql }}_share + COALESCE(o.{{ name | sql }}_share, 0))
                * {{ formula | sql }}
{% endfor %}
        END AS evidence,
        CASE WHEN g.k < 0 THEN 0 ELSE
{% for name, formula in formulas.items() %}
            {{ between(loop, "+ ") }}g.all_{{ name | sql }}_share * {{ formula | sql }}
{% endfor %}
        END AS summed
    FROM (
        SELECT
            g.*, g.units / (g.total + 1) AS p, g.units / (g.size + 2) AS r, g.units - g.share * g.total AS surplus
        FROM (
            SELECT
                c.term AS term, c.run AS run, c.value, c.label AS label, c.n AS n, c.weight, k.k,
                c.n / c.alpha AS units, c.overall / c.alpha AS total,
                k.n / f.row_share AS size, k.all_n / f.row_share AS all_size, k.n / k.all_n AS share, f.known_share
                {%- for name in formulas %}, f.{{ name | sql }}_share, f.all_{{ name | sql }}_share{% endfor %}

            FROM (
                SELECT
                    c.*,
                    {{ run() }} AS run
                FROM {{ with_overall(seen) }} AS c
                JOIN sqlnb_state AS t ON t.part = 'term' AND t.term = c.term
            ) AS c
            LEFT JOIN ({{ _common() }}) AS f ON f.term = c.term AND f.run = c.run
            LEFT JOIN {{ d.keyed(labels, ["label"]) }} AS k ON {{ d.same_text("k.label", "c.label") }}
        ) AS g
    ) AS g
    LEFT JOIN {{ d.keyed(_own(), ["label"]) }} AS o
        ON o.term = g.term AND o.run = g.run AND {{ d.same_text("o.label", "g.label") }}
) AS g
{% endmacro %}

{% macro of_totals() %}
    b.alpha AS numerator, b.total + b.size * b.alpha AS denominator, 0 AS evidence, 0 AS zeros
{% endmacro %}
