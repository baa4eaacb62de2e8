{# Returns: label, term, value, evidence: each class's `top` values and tokens, of those it has seen.
   Evidence is a value's weight in the class less its mean weight in the others.
   A value that rules other classes out comes first. #}
SELECT r.label, r.term, r.value, r.evidence, r.ruled_out
FROM (
    SELECT r.*, ROW_NUMBER() OVER (PARTITION BY r.label ORDER BY r.ruled_out DESC, r.evidence DESC, r.term ASC, r.value ASC) AS place
    FROM (
        SELECT w.label, w.term, w.value, w.weight - (a.weight - w.weight) / (a.size - 1) AS evidence, a.zeros - a.size * w.zeros AS ruled_out
        FROM {{ weights }} AS w
        {{ d.keyed_join() }} {{ d.keyed(state) }} AS c ON c.part = 'count' AND c.term = w.term AND {{ d.same_text("c.value", "w.value") }} AND c.label = w.label
        {% set totals %}(
            SELECT w.term, w.value, SUM(w.weight) AS weight, SUM(w.zeros) AS zeros, COUNT(*) AS size
            FROM {{ weights }} AS w
            GROUP BY w.term, w.value
        ){% endset %}
        {{ d.keyed_join() }} {{ d.keyed(totals) }} AS a ON a.term = w.term AND {{ d.same_text("a.value", "w.value") }}
    ) AS r
    WHERE r.ruled_out > 0 OR r.evidence > {{ 1e-12 | double }}
) AS r
WHERE r.place <= {{ top }}
ORDER BY r.place ASC
