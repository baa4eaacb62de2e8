{# Returns: a model's counts, but of `terms` only those of some `values`. Rows of the part 'rest' stand for the others:
   one for each label, with their total, and one without a label, with their number. #}
SELECT c.{{ columns | map("sql") | join(", c.") }}
FROM {{ state }} AS c
WHERE c.part IN ('class', 'count', 'skipped', 'shortfall')
{% if terms %}
    AND (c.part <> 'count' OR c.term NOT IN ({{ terms | join }}) OR {{ d.is_listed("c.value" | sql, values) }})
UNION ALL
SELECT
    {{ d.as_text("'rest'" | sql) }}, c.term, {{ d.null(Family.TEXT) }}, c.label, SUM(COALESCE(c.n, 1)),
    {{ d.null(Family.FLOAT) }}, {{ d.null(Family.FLOAT) }}, {{ d.null(Family.FLOAT) }}
FROM {{ state }} AS c
WHERE c.part IN ('count', 'evidence') AND (c.part = 'count' OR c.k < 0) AND c.term IN ({{ terms | join }})
    AND NOT ({{ d.is_listed("c.value" | sql, values) }})
GROUP BY c.term, c.label
{% endif %}
