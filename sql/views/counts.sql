{# <model>_counts: what was seen, pruned or not. #}
SELECT t.feature AS feature, r.value, {{ label }} AS label, r.n
FROM {{ state }} AS r
JOIN {{ state }} AS t ON t.part = 'term' AND t.term = r.term
WHERE r.part = 'count' AND r.value IS NOT NULL AND r.n > 0
{% if target_kind.every_row %}
    AND r.label <> {{ target_kind.every_row | text }}
{% endif %}
