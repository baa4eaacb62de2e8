{# Returns: one row, with the least and the greatest value of each cell. #}
SELECT {% for x in cells %}{{ between(loop, ", ") }}MIN(r.{{ x }}), MAX(r.{{ x }}){% endfor %}

FROM ({{ rows }}) AS r
WHERE r.label IS NOT NULL
