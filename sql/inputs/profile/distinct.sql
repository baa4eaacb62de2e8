{# Returns: one row, with for each cell: how many values, their total weight, and how many are distinct. #}
SELECT
{% for x in cells %}
    {{ between(loop, ", ") }}COUNT(r.{{ x }}), SUM(CASE WHEN r.{{ x }} IS NOT NULL THEN r.w ELSE 0 END),
        COUNT(DISTINCT r.{{ x }})
{% endfor %}
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
