{# Returns: a WITH clause of the counts that one `method` smooths.
     sqlnb_seen        term, value, label, n, alpha: each count
     sqlnb_vocabulary  term, value, total: each value that the model knows
     sqlnb_classes     term, label, total, size, alpha: every class, the sum of its counts, and the number of values
   Reads:   counts, state.
   If the model is `pruned`, rare values and stop words are dropped here, so the stored counts stay whole.
   With `listed`, the settings add values that may never have been counted, and say how many more are 'unlisted'.
   If the counts are `partial`, those of store/changing.sql, their 'rest' is added to the totals. #}
{% set partial = partial is defined and partial and method == "frequency" %}
WITH sqlnb_seen AS (
{% if pruned %}
    SELECT c.term, c.value, c.label, c.n, c.alpha
    FROM (
        SELECT
            c.term, c.value, c.label, c.n, t.alpha, COALESCE(t.min_count, 0) AS min_count,
            SUM(c.n) OVER alike AS total, MAX(CASE WHEN c.part = 'stop' THEN 1 ELSE 0 END) OVER alike AS stopped
{% else %}
    SELECT c.term, c.value, c.label, c.n, t.alpha
{% endif %}
{% if pruned or listed %}
    FROM (
        SELECT c.part, c.term, c.value, c.label, c.n FROM {{ counts }} AS c WHERE c.part = 'count'
        UNION ALL
        SELECT s.part, s.term, s.value, s.label, s.n FROM {{ state }} AS s WHERE s.part IN ('value', 'stop')
    ) AS c
{% else %}
    FROM {{ counts }} AS c
{% endif %}
    JOIN {{ state }} AS t ON t.part = 'term' AND t.term = c.term AND t.kind = {{ method | text }}
    WHERE c.value IS NOT NULL{% if not (pruned or listed) %} AND c.part = 'count'{% endif %}

{% if pruned %}
    WINDOW alike AS (PARTITION BY c.term, {{ d.text_key("c.value" | sql) }})
    ) AS c
    WHERE c.stopped = 0 AND c.total >= c.min_count
{% endif %}
),
sqlnb_vocabulary AS (
    SELECT c.term, c.value, SUM(c.n) AS total, MAX(c.alpha) AS alpha FROM sqlnb_seen AS c GROUP BY c.term, c.value
),
sqlnb_classes AS (
    SELECT c.term, c.label, SUM(c.n) AS total, MAX(c.size) AS size, MAX(c.alpha) AS alpha
    FROM (
        SELECT c.term, c.label, c.n, 0 AS size, c.alpha FROM sqlnb_seen AS c WHERE c.label IS NOT NULL
        UNION ALL
{% if partial %}
        SELECT r.term, r.label, r.n, 0, 0 FROM {{ counts }} AS r WHERE r.part = 'rest' AND r.label IS NOT NULL
        UNION ALL
{% endif %}
        SELECT v.term, k.label, 0 AS n, v.size{% if listed %} + COALESCE(u.n, 0){% endif %}
            {%- if partial %} + COALESCE(r.n, 0){% endif %} AS size, v.alpha
        FROM (SELECT v.term, COUNT(*) AS size, MAX(v.alpha) AS alpha FROM sqlnb_vocabulary AS v GROUP BY v.term) AS v
        CROSS JOIN (SELECT k.label FROM {{ state }} AS k WHERE k.part = 'class') AS k
{% if listed %}
        LEFT JOIN {{ state }} AS u ON u.part = 'unlisted' AND u.term = v.term
{% endif %}
{% if partial %}
        LEFT JOIN {{ counts }} AS r ON r.part = 'rest' AND r.label IS NULL AND r.term = v.term
{% endif %}
    ) AS c
    GROUP BY c.term, c.label
)
