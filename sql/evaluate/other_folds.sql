{# Returns: the `counts` of every fold but one, under their own `labels`, for combine.sql to add up.
   Adding the other folds loses no digit of a variance, as taking one fold from the total can. #}
{% set code = d.as_integer("c.label" | sql) %}
SELECT c.part, c.term, c.value, k.label, c.n, c.mean, c.m2, c.peak
FROM {{ counts }} AS c
JOIN ({{ labels }}) AS k ON k.k = {{ code }} // {{ folds }}
WHERE {{ code }} % {{ folds }} <> {{ fold - 1 }}
