{# Returns: a condition on a model table's rows.
   Of the counts and spellings of `terms`, only those of `values` meet it. #}
(
    part NOT IN ('count', 'spelling', 'alias') OR term NOT IN ({{ terms | join }}) OR value IS NULL
{% if values %}
    OR {{ d.is_listed("value" | sql, values) }}
{% endif %}
)
