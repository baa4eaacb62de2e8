{# Returns: every term that knows a value with every class: term, kind, alpha, weight, label, k, and
     n, share      the class's rows, and its share of all rows
     total         the sum of the term's counts in the class, and `overall` in all rows
     documents     the rows of the class that have a document, for a Bernoulli term, and `all_documents` of all rows
     known         the number of the term's values. `size` also has those that the settings call 'unlisted'
   Reads:   sqlnb_state, and `values`, which has the rows of values.sql. #}
{% from "smooth/by_class.sql" import by_class %}
{% set overall = target_kind.overall %}
SELECT c.*, c.known + c.unlisted AS size
FROM (
    SELECT
        c.term, MAX(c.kind) AS kind, MAX(c.alpha) AS alpha, MAX(c.weight) AS weight, MAX(c.label) AS label, c.k,
        MAX(c.n) AS n, MAX(c.n) / {{ overall }}(MAX(c.n)) OVER alike AS share,
        SUM(c.total) AS total, {{ overall }}(SUM(c.total)) OVER alike AS overall,
        SUM(c.documents) AS documents, {{ overall }}(SUM(c.documents)) OVER alike AS all_documents,
        {{ d.as_double("SUM(SUM(c.known)) OVER alike" | sql) }} AS known, SUM(SUM(c.unlisted)) OVER alike AS unlisted
    FROM (
        SELECT t.term, k.k, t.kind, t.alpha, t.weight, k.label, k.n, 0 AS total, 0 AS known, 0 AS documents,
            0 AS unlisted
        FROM {{ by_class("sqlnb_state" | sql, true) }} AS k
        JOIN sqlnb_state AS t ON t.part = 'term' AND t.kind <> 'gaussian'
        UNION ALL
        SELECT c.term, c.k, NULL, NULL, NULL, NULL, NULL, SUM(c.n), {{ d.as_double("COUNT(c.shared)" | sql) }}, 0, 0
        FROM {{ values }} AS c
        WHERE c.part = 'count' AND c.evidence IS NOT NULL
        GROUP BY c.term, c.k
{% if "bernoulli" in methods %}
        UNION ALL
        SELECT c.term, c.k, NULL, NULL, NULL, NULL, NULL, 0, 0, c.n, 0 FROM sqlnb_state AS c WHERE c.part = 'count'
{% endif %}
{% if listed %}
        UNION ALL
        SELECT u.term, -1, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, u.n FROM sqlnb_state AS u WHERE u.part = 'unlisted'
{% endif %}
    ) AS c
    GROUP BY c.term, c.k
    WINDOW alike AS (PARTITION BY c.term)
) AS c
WHERE c.known > 0 AND c.k >= 0
