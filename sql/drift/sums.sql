{# Returns: one row: the number of `rows`, the sum of their weights and of its squares, and for each of `cells` the
   weight of the rows that have it, and its weighted sum and sum of squares. #}
SELECT
    COUNT(*), SUM(r.w), SUM(r.w * r.w)
{% for x in cells %}
    , SUM(CASE WHEN r.{{ x }} IS NOT NULL THEN r.w END), SUM(r.w * r.{{ x }}), SUM(r.w * r.{{ x }} * r.{{ x }})
{% endfor %}
FROM ({{ rows }}{{ d.barrier() }}) AS r
