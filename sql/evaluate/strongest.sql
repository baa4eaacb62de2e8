{# Returns: term, value, label, contrast, ruled_out: the `top` values of `terms` for each class, or else `by_term`.
   A value's contrast is its weight in a class that has seen it, less its mean weight in the others if scores are
   `relative`. A value that rules other classes out comes first. Within a term, common values go before rare ones with
   the same contrast. #}
SELECT r.term, r.value, r.label, r.contrast, r.ruled_out
FROM (
    SELECT
        w.*,
        ROW_NUMBER() OVER (
{% if by_term %}
            PARTITION BY w.term
            ORDER BY CASE WHEN w.ruled_out > 0 THEN c.n ELSE 0 END DESC, SQRT(c.n) * w.contrast DESC,
{% else %}
            PARTITION BY w.label
            ORDER BY w.ruled_out DESC, w.contrast DESC,
{% endif %}
                w.term ASC, w.value ASC, w.label ASC
        ) AS ordinal
    FROM (
        SELECT
            w.term, w.value, w.label,
{% if relative %}
            w.weight - (SUM(w.weight) OVER alike - w.weight) / {{ classes - 1 }} AS contrast,
            SUM(w.zeros) OVER alike - {{ classes }} * w.zeros AS ruled_out
{% else %}
            w.weight AS contrast, -w.zeros AS ruled_out
{% endif %}
        FROM {{ weights }} AS w
        WHERE w.value IS NOT NULL AND w.term IN ({{ terms | join }})
        WINDOW alike AS (PARTITION BY w.term, {{ d.text_key("w.value" | sql) }})
    ) AS w
    {{ d.keyed_join() }} {{ d.keyed(state) }} AS c
        ON c.part = 'count' AND c.n > 0 AND c.term = w.term
        AND {{ d.same_text("c.value", "w.value") }} AND c.label = w.label
    WHERE w.ruled_out > 0 OR w.contrast > {{ 1e-12 | double }}
) AS r
WHERE r.ordinal <= {{ top }}
ORDER BY r.ordinal ASC
