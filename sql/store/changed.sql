{# Returns: a condition on a model table's rows. It leaves out the counts and evidence of `terms`, and the spellings of
   `features`, but for those of some `values`. #}
value IS NULL
OR NOT (
    (part IN ('count', 'evidence') AND term IN ({{ terms | join }}))
    OR (part = 'spelling' AND term IN ({{ (features or [0]) | join }}))
)
{% if values %}
OR {{ d.is_listed("value" | sql, values) }}
{% endif %}
