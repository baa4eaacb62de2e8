{# Returns: every term that knows a value with every class: term, kind, alpha, weight, label, k, and
     n, share      the class's rows, and its share of all rows
     total         the sum of the term's counts in the class, and `overall` in all classes
     documents     the rows of the class that have a document, for a Bernoulli term
     known         the number of the term's values. `size` also has those that the settings call 'unlisted'
   Reads:   sqlnb_state, and `values`, which has the rows of values.sql. #}
SELECT
    s.term, t.kind, t.alpha, t.weight, k.label, s.k, k.n, k.share, s.total, s.overall, s.documents, s.known,
    s.known{% if listed %} + COALESCE(u.n, 0){% endif %} AS size
FROM (
    SELECT
        c.term, c.k, SUM(c.total) AS total, SUM(c.documents) AS documents,
        SUM(SUM(c.total)) OVER (PARTITION BY c.term) AS overall,
        {{ d.as_double("SUM(SUM(c.known)) OVER (PARTITION BY c.term)" | sql) }} AS known
    FROM (
        SELECT c.term, c.k, SUM(c.n) AS total, 0 AS documents, COUNT(c.shared) AS known
        FROM {{ values }} AS c
        WHERE c.part = 'count' AND c.evidence IS NOT NULL
        GROUP BY c.term, c.k
        UNION ALL
        SELECT c.term, c.k, 0, c.n, 0 FROM sqlnb_state AS c WHERE c.part = 'count'
        UNION ALL
        SELECT t.term, k.k, 0, 0, 0 FROM sqlnb_state AS t JOIN sqlnb_state AS k ON t.part = 'term' AND k.part = 'class'
    ) AS c
    GROUP BY c.term, c.k
) AS s
JOIN sqlnb_state AS t ON t.part = 'term' AND t.term = s.term
JOIN (SELECT k.label, k.k, k.n, k.n / SUM(k.n) OVER () AS share FROM sqlnb_state AS k WHERE k.part = 'class') AS k
    ON k.k = s.k
{% if listed %}
LEFT JOIN sqlnb_state AS u ON u.part = 'unlisted' AND u.term = s.term
{% endif %}
WHERE s.known > 0
