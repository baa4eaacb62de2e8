{# Returns: a condition that holds while the model is the one that a statement was written for, and raises otherwise:
   its header's `key` has the `expected` value, and it has the classes in `labels`.
   Unless `others` are allowed, it has no more. #}
(
    SELECT CASE WHEN
        COUNT(*) = {{ labels | length + 1 }}
        AND COUNT(*) = COUNT(CASE WHEN s.value = {{ expected | text }}
            {%- if labels %} OR s.label IN ({{ labels | map("text") | join }}){% endif %} THEN 1 END)
    THEN 1 ELSE {{ d.fail(message) }} END
    FROM {{ state }} AS s
    WHERE s.part IN ({% if labels %}'class', {% endif %}'model') AND (s.part = 'class' OR s.feature = {{ key | text }})
{% if labels and others %}
        AND (s.part = 'model' OR s.label IN ({{ labels | map("text") | join }}))
{% endif %}
) = 1
