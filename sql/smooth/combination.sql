{# Returns: the weights of combinations of columns: ln(1 + n / (alpha * expected)), centred over the labels.
   `expected` is the label's share of the rows, so a rare combination says little and an unseen one nothing.
   Where a value ends in ' | given', it is the label's smoothed share of the rows that have `given`, so the
   term adds only what those columns do not tell. `probability` is P(value | label), smoothed alike.
   A count of 0 gives ln 1, so all but the last step work on the counts that were seen. #}
{% from "formulas.sql" import no_density %}
{% set bar = " | " | text %}
WITH sqlnb_cells AS (
    SELECT c.term, c.value, c.label, c.n, t.alpha, SUBSTR(c.value, {{ d.find(bar, d.concat(["c.value" | sql, bar])) }}) AS given
    FROM {{ state }} AS c
    JOIN {{ state }} AS t ON t.part = 'term' AND t.term = c.term AND t.kind = 'combination'
    WHERE c.part = 'count'
),
sqlnb_classes AS (
    SELECT k.label, k.n, k.n / SUM(k.n) OVER () AS share, COUNT(*) OVER () AS size FROM {{ state }} AS k WHERE k.part = 'class'
),
sqlnb_evidence AS (
    SELECT c.term, c.value, c.label, c.n, c.alpha, LN(1 + c.n / (c.alpha * c.expected)) AS evidence
    FROM (
        SELECT
            c.*,
            (SUM(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.given" | sql) }}, {{ d.text_key("c.label" | sql) }}) + c.alpha * k.share)
                / (SUM(c.n) OVER (PARTITION BY c.term, {{ d.text_key("c.given" | sql) }}) + c.alpha) AS expected
        FROM sqlnb_cells AS c
        JOIN sqlnb_classes AS k ON k.label = c.label
    ) AS c
)
SELECT
    v.term, v.value, k.label, (COALESCE(c.n, 0) + v.alpha * k.share) / (k.n + v.size * v.alpha * k.share) AS probability,
    COALESCE(c.evidence, 0) - v.evidence / k.size AS weight, 0 AS zeros, {{ no_density() }}
FROM (
    SELECT c.term, c.value, MAX(c.alpha) AS alpha, SUM(c.evidence) AS evidence, COUNT(*) OVER (PARTITION BY c.term) AS size
    FROM sqlnb_evidence AS c
    GROUP BY c.term, c.value
) AS v
CROSS JOIN sqlnb_classes AS k
LEFT JOIN {{ d.keyed("sqlnb_evidence") }} AS c ON c.term = v.term AND {{ d.same_text("c.value", "v.value") }} AND c.label = k.label
