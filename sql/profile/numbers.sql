{# Returns: one row, with for each cell: how many values, the least, the greatest, and how many are not whole. #}
SELECT
{% for x in cells %}
    {{ between(loop, ", ") }}COUNT(r.{{ x }}), MIN(r.{{ x }}), MAX(r.{{ x }}), COUNT(CASE WHEN r.{{ x }} <> FLOOR(r.{{ x }}) THEN 1 END)
{% endfor %}
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
