{# Returns: one row a class: label, its rows, their weight, and about how many characters their `texts` hold. #}
SELECT
    r.label, COUNT(*) AS n, SUM(r.w) AS weight,
    SUM({{ 0 | double }}
    {%- for name in texts %}
        {% set x %}r.{{ name }}{% endset %}
        + COALESCE({% if name in lists %}{{ item }} * {{ d.list_length(x) }}{% else %}LENGTH({{ x }}){% endif %}, 0)
    {%- endfor %}) AS size
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
GROUP BY r.label
