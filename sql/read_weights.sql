{# Returns: `weights` for Python, perhaps only those of some `values`. The revision comes as term -1, from the same snapshot. #}
SELECT w.term, w.value, w.label, w.weight, w.zeros, w.mean, w.scale
FROM ({{ weights }}) AS w
{% if values is not none %}
WHERE w.value IS NULL{% if values %} OR w.value IN ({{ values | map("text") | join }}){% endif %}

{% endif %}
UNION ALL
SELECT -1, s.value, NULL, NULL, NULL, NULL, NULL FROM {{ state }} AS s WHERE s.part = 'model' AND s.feature = 'revision'
