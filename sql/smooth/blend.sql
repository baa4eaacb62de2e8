{# Returns: the evidence of tokens under --auto, in the parts that methods.sql describes: a blend of formulas,
   with shares for each length of run.
     n      a token's count with a label, in units of the term's alpha; `total` is its sum over the labels
     share  the label's share of all tokens in runs of that length
     r      n / share: the count, were all labels equally wordy
   Each formula is 0 where n is, but for `complement`, which models of format 1 have. If a model is `dense` with it,
   every token gets a row for every label. #}
{% from "common/formulas.sql" import known_values, no_value %}
{% set formulas = {
    "light": "LN(1 + g.r / 3)",
    "heavy": "LN(1 + g.r / 300)",
    "rare": "LN(1 + g.r / 30) / SQRT(g.total + 1)",
    "pure": "LN(1 + g.r) * g.r_squares / g.r_total / g.r_total",
    "root": "SQRT(g.r / g.r_total) * g.total / (g.total + 1)",
    "others": "LN(1 + g.n / (1.000001e0 - g.share + ABS(g.total - g.n)))",
    "complement": "-LN(1 + ABS(g.total - g.n) / (1.000001e0 - g.share))",
} %}
{% include "smooth/seen.sql" %},
sqlnb_grams AS (
    SELECT
        c.term, c.value, c.label, c.n / c.alpha AS n,
        {# Ready tokens may hold spaces, but never form runs. #}
        CASE WHEN t.value IS NOT NULL THEN {{ d.characters("c.value" | sql) }}
            WHEN t.n > 1 THEN LENGTH(c.value) - LENGTH(REPLACE(c.value, ' ', '')) + 1 ELSE 1 END AS run
{% if dense %}
    FROM (
        SELECT c.term, c.value, c.label, SUM(c.n) AS n, MAX(c.alpha) AS alpha
        FROM (
            SELECT c.term, c.value, c.label, c.n, c.alpha FROM sqlnb_seen AS c
            UNION ALL
            SELECT v.term, v.value, k.label, 0 AS n, v.alpha
            FROM sqlnb_vocabulary AS v
            CROSS JOIN (SELECT k.label FROM {{ state }} AS k WHERE k.part = 'class') AS k
        ) AS c
        GROUP BY c.term, c.value, c.label
    ) AS c
{% else %}
    FROM sqlnb_seen AS c
{% endif %}
    JOIN {{ state }} AS t ON t.part = 'term' AND t.term = c.term
)
SELECT
    k.term, {{ no_value() }}, k.label, {{ 1 | double }} AS numerator, k.total / k.alpha + k.size AS denominator,
    {{ 0 | double }} AS evidence, 0 AS zeros
FROM sqlnb_classes AS k
UNION ALL
{{ known_values() }}
UNION ALL
SELECT
    g.term, g.value, g.label, g.n AS numerator, 0 AS denominator,
{% for name, formula in formulas.items() %}
    {{ between(loop, "+ ") }}COALESCE(f.{{ name | sql }}_share, 0) * {{ formula | sql }}
{% endfor %}
    AS evidence, 0 AS zeros
FROM (
    SELECT g.*, SUM(g.n) OVER token AS total, SUM(g.r) OVER token AS r_total, SUM(g.r * g.r) OVER token AS r_squares
    FROM (
        SELECT g.*, COALESCE(g.n / NULLIF(g.share, 0), 0) AS r
        FROM (
            SELECT
                g.*,
                SUM(g.n) OVER (PARTITION BY g.term, g.run, {{ d.text_key("g.label" | sql) }})
                    / SUM(g.n) OVER (PARTITION BY g.term, g.run) AS share
            FROM sqlnb_grams AS g
        ) AS g
    ) AS g
    WINDOW token AS (PARTITION BY g.term, {{ d.text_key("g.value" | sql) }})
) AS g
LEFT JOIN (
    SELECT f.term, f.n AS run
    {%- for name in formulas %},
        SUM(CASE WHEN f.kind = {{ name | text }} THEN f.weight END) AS {{ name | sql }}_share
    {%- endfor %}

    FROM {{ state }} AS f
    WHERE f.part = 'formula'
    GROUP BY f.term, f.n
) AS f ON f.term = g.term AND f.run = g.run
