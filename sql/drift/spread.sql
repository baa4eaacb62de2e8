{# Returns: one row, with for each of `cells`: its least and greatest value, and the weight of the rows in which it is
   outside each of its ranges. #}
SELECT
{% for x, ranges in cells.items() %}
    {{ between(loop, ", ") }}MIN(r.{{ x }}), MAX(r.{{ x }})
    {% for low, high in ranges %}
    , SUM(CASE WHEN r.{{ x }} < {{ low | double }} OR r.{{ x }} > {{ high | double }} THEN r.w END)
    {% endfor %}
{% endfor %}
FROM ({{ rows }}{{ d.barrier() }}) AS r
