{# Returns: a condition on a store's rows. It leaves out the counts and evidence of `terms`, and the spellings of
   `features`, but for those of some `values`. #}
CASE
    WHEN value IS NULL THEN 1
    WHEN (part IN ('count', 'evidence') AND term IN ({{ terms | join }}))
        OR (part = 'spelling' AND term IN ({{ (features or [0]) | join }}))
    THEN {% if values %}CASE WHEN value IN ({{ dialect.texts(values) }}) THEN 1 ELSE 0 END{% else %}0{% endif %}

    ELSE 1
END = 1
