{# Returns: what join.sql does for a `key`, but a value that is missing or unknown gets a row of zeros, not NULLs.
   That takes a second join, and spares each of the `columns` a COALESCE. #}
{% set known %}{{ alias }}_known{% endset %}
LEFT JOIN (SELECT w.value FROM ({{ relation }}) AS w) AS {{ known }} ON {{ known }}.value = {{ key.sql }}
LEFT JOIN (
    SELECT w.* FROM ({{ relation }}) AS w WHERE w.value IS NOT NULL
    UNION ALL
    SELECT NULL{% for _ in columns %}, 0{% endfor %}

) AS {{ alias }} ON {{ alias }}.value IS NOT DISTINCT FROM {{ known }}.value
