{# Returns: one row, with for each cell: how many values, the least, the greatest, and how many are not whole. #}
SELECT
{% for x in cells %}
    {% set cell %}r.{{ x }}{% endset %}
    {{ between(loop, ", ") }}COUNT(r.{{ x }}), MIN(r.{{ x }}), MAX(r.{{ x }}),
        COUNT(CASE WHEN NOT ({{ d.is_whole(cell) }}) THEN 1 END)
{% endfor %}
FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
