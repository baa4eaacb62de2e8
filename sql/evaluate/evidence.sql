{# Returns: term, value, label, n, evidence, ruled_out, total: the `top` values of each term that do most for a class.
   Evidence is a value's weight in the class less its mean weight in the others, and `n` its count in the class.
   `total` is the term's sum of n * evidence. A value that rules other classes out adds nothing to it. #}
SELECT r.term, r.value, r.label, r.n, r.evidence, r.ruled_out, r.total
FROM (
    SELECT
        r.*, SUM(CASE WHEN r.ruled_out = 0 THEN r.n * r.evidence ELSE 0 END) OVER (PARTITION BY r.term) AS total,
        ROW_NUMBER() OVER (
            PARTITION BY r.term
            ORDER BY CASE WHEN r.ruled_out > 0 THEN r.n ELSE 0 END DESC, SQRT(r.n) * r.evidence DESC, r.value ASC, r.label ASC
        ) AS place
    FROM (
        SELECT w.term, w.value, w.label, c.n, w.evidence, w.ruled_out
        FROM (
            SELECT
                w.term, w.value, w.label,
                w.weight - (SUM(w.weight) OVER alike - w.weight) / {{ classes - 1 }} AS evidence,
                SUM(w.zeros) OVER alike - {{ classes }} * w.zeros AS ruled_out
            FROM {{ weights }} AS w
            WHERE w.value IS NOT NULL
            WINDOW alike AS (PARTITION BY w.term, {{ d.text_key("w.value" | sql) }})
        ) AS w
        {{ d.keyed_join() }} {{ d.keyed(state) }} AS c
            ON c.part = 'count' AND c.term = w.term AND {{ d.same_text("c.value", "w.value") }} AND c.label = w.label
    ) AS r
) AS r
WHERE r.place <= {{ top }} AND (r.ruled_out > 0 OR r.evidence > {{ 1e-12 | double }})
ORDER BY r.place ASC
