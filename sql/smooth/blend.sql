{# Returns: the weights of tokens under --auto: a blend of six formulas, with shares for each length of run.
     n      a token's count with a label, in units of the term's alpha; `total` is its sum over the labels
     share  the label's share of all tokens in runs of that length
     r      n / share: the count, were all labels equally wordy; `q` is r over its sum
   Everything but the last step works on the counts that were seen, which are far fewer than tokens times labels. #}
{% from "formulas.sql" import no_density %}
{% set formulas = {
    "light": "LN(1 + g.r / 3)",
    "heavy": "LN(1 + g.r / 300)",
    "rare": "LN(1 + g.r / 30) / SQRT(g.total + 1)",
    "pure": "LN(1 + g.r) * g.purity",
    "root": "SQRT(g.r / g.r_total) * g.total / (g.total + 1)",
    "complement": "-LN(1 + ABS(g.total - g.n) / (1.000001e0 - g.share))",
} %}
SELECT
    g.term, g.value, g.label, (g.n + 1) / (g.class_total + g.size) AS probability,
    {% for name, formula in formulas.items() %}{{ between(loop, " + ") }}f.{{ name | sql }} * {{ formula | sql }}{% endfor %} AS weight,
    0 AS zeros, {{ no_density() }}
FROM (
    WITH sqlnb_grams AS (
        SELECT
            c.term, c.value, c.label, c.n / t.alpha AS n,
            {# Ready tokens may hold spaces, but never form runs. #}
            CASE WHEN t.n > 1 THEN LENGTH(c.value) - LENGTH(REPLACE(c.value, ' ', '')) + 1 ELSE 1 END AS run
        FROM {{ state }} AS c
        JOIN {{ state }} AS t ON t.part = 'term' AND t.term = c.term AND t.kind = 'blend'
        WHERE c.part = 'count'
    ),
    sqlnb_shares AS (
        SELECT c.term, c.run, c.label, SUM(c.n) AS total, SUM(c.n) / SUM(SUM(c.n)) OVER (PARTITION BY c.term, c.run) AS share
        FROM sqlnb_grams AS c
        GROUP BY c.term, c.run, c.label
    ),
    sqlnb_tokens AS (
        SELECT
            c.term, c.run, c.value, SUM(c.n) AS total, SUM(c.n / s.share) AS r_total,
            SUM(c.n / s.share * c.n / s.share) / SUM(c.n / s.share) / SUM(c.n / s.share) AS purity,
            COUNT(*) OVER (PARTITION BY c.term, c.run) AS size
        FROM sqlnb_grams AS c
        JOIN sqlnb_shares AS s ON s.term = c.term AND s.run = c.run AND s.label = c.label
        GROUP BY c.term, c.run, c.value
    )
    SELECT
        v.*, k.label, COALESCE(c.n, 0) AS n, COALESCE(c.n / s.share, 0) AS r,
        COALESCE(s.share, 0) AS share, COALESCE(s.total, 0) AS class_total
    FROM sqlnb_tokens AS v
    CROSS JOIN (SELECT k.label FROM {{ state }} AS k WHERE k.part = 'class') AS k
    LEFT JOIN sqlnb_shares AS s ON s.term = v.term AND s.run = v.run AND s.label = k.label
    LEFT JOIN {{ d.keyed("sqlnb_grams") }} AS c ON c.term = v.term AND {{ d.same_text("c.value", "v.value") }} AND c.label = k.label
) AS g
JOIN (
    SELECT f.term, f.n AS run
    {%- for name in formulas %}, SUM(CASE WHEN f.kind = {{ name | text }} THEN f.weight ELSE 0 END) AS {{ name | sql }}{% endfor %}

    FROM {{ state }} AS f
    WHERE f.part = 'formula'
    GROUP BY f.term, f.n
) AS f ON f.term = g.term AND f.run = g.run
