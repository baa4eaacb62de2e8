{# Returns: the rows of count/classes.sql for those of each_label.sql. The count of `every_row` has the part 'all',
   and that of the rows with none of the labels the part 'empty'. #}
{% from "common/formulas.sql" import valid_weight %}
SELECT
    CASE WHEN c.part = 'class' AND c.label = {{ every_row | text }} THEN 'all' ELSE c.part END AS part,
    c.term, c.value, c.label, c.n, c.mean, c.m2
FROM ({% include "count/classes.sql" %}) AS c
UNION ALL
SELECT 'empty', NULL, NULL, {{ every_row | text }}, SUM({{ weight or 1 | double }}), NULL, NULL
FROM {{ source }} AS src
WHERE src.sqlnb_empty = 1{% if weight %} AND {{ valid_weight(weight) }}{% endif %}

