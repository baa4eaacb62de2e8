{# Returns: every value with every label, for the terms that `method` smooths: term, value, label, alpha, and
     n            the count, 0 if never seen
     value_total  its sum over the labels
     class_total  its sum over the values
     total        its sum over both
     size         the number of values
   Reads:   state. Rare values and stop words are dropped here, so the stored counts stay whole. #}
WITH sqlnb_seen AS (
    SELECT c.term, c.value, c.label, c.n, t.alpha, COALESCE(t.min_count, 0) AS min_count
    FROM {{ state }} AS c
    JOIN {{ state }} AS t ON t.part = 'term' AND t.term = c.term AND t.kind = {{ method | text }}
    WHERE c.part IN ('count', 'value') AND c.value IS NOT NULL
),
sqlnb_vocabulary AS (
    SELECT c.term, c.value, MAX(c.alpha) AS alpha, SUM(c.n) AS total
    FROM sqlnb_seen AS c
    LEFT JOIN {{ state }} AS s ON s.part = 'stop' AND s.term = c.term AND s.value = c.value
    WHERE s.part IS NULL
    GROUP BY c.term, c.value
    HAVING SUM(c.n) >= MAX(c.min_count)
)
SELECT
    v.term, v.value, k.label, v.alpha,
    COALESCE(c.n, 0) AS n, v.total AS value_total, COALESCE(t.total, 0) AS class_total, a.total, a.size
FROM sqlnb_vocabulary AS v
JOIN (SELECT v.term, SUM(v.total) AS total, COUNT(*) AS size FROM sqlnb_vocabulary AS v GROUP BY v.term) AS a ON a.term = v.term
CROSS JOIN (SELECT k.label FROM {{ state }} AS k WHERE k.part = 'class') AS k
LEFT JOIN (
    SELECT c.term, c.label, SUM(c.n) AS total
    FROM sqlnb_seen AS c
    {{ d.keyed_join() }} {{ d.keyed("sqlnb_vocabulary") }} AS v ON v.term = c.term AND {{ d.same_text("v.value", "c.value") }}
    GROUP BY c.term, c.label
) AS t ON t.term = v.term AND t.label = k.label
LEFT JOIN {{ d.keyed("sqlnb_seen", ("value", "label")) }} AS c
    ON c.term = v.term
    AND {{ d.same_text("c.value", "v.value") }}
    AND {{ d.same_text("c.label", "k.label") }}
