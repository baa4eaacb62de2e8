{# Returns: a relation for a LATERAL subquery: the `cells` of the one row of `table` that has this `row_id`.
   Reading the row again keeps its long or many cells out of the correlation, which the engine would copy and hash. #}
(SELECT {% for name, x in cells.items() %}{{ between(loop, ", ") }}{{ x }} AS {{ name }}{% endfor %} FROM {{ table }} AS src WHERE {{ d.row_id() }} = {{ row_id }})
