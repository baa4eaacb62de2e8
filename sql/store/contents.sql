{# Returns: every row of a model's state: its `settings`, its `counts` and perhaps their `evidence`.
   That reads sqlnb_state, which leaves out the counts of values and so is small. #}
{% if evidence %}
WITH
{% if counting %}
sqlnb_counts AS {{ d.materialized() }}({{ d.once(("SELECT * FROM " ~ counting ~ " AS c") | sql, "sqlnb_counts") }}),
{% endif %}
sqlnb_state AS {{ d.materialized() }}(
{{ settings }}
UNION ALL
{{ counts }} WHERE r.value IS NULL
)
SELECT * FROM sqlnb_state AS r
UNION ALL
{{ counts }} WHERE r.value IS NOT NULL
UNION ALL
{{ evidence }}
{% else %}
{{ settings }}
UNION ALL
{{ counts }}
{% endif %}
