{# Returns: one row with a centre for each of the `cells` of some `rows`, which count/moments.sql takes off the values.
   It is the number nearest to 0 that lies within their range, so no outlier can make it cost precision. #}
SELECT
{% for x in cells %}
    {{ between(loop, ", ") }}CASE WHEN MIN(r.{{ x }}) > 0 THEN MIN(r.{{ x }})
        WHEN MAX(r.{{ x }}) < 0 THEN MAX(r.{{ x }}) ELSE {{ 0 | double }} END AS {{ x }}
{% endfor %}
FROM ({{ rows }}) AS r
