{# Returns: the `counts` of every fold but one, under their own labels, for combine.sql to add up.
   Adding the other folds loses no digit of a variance, as taking one fold from the total can. #}
SELECT c.part, c.term, c.value, SUBSTR(c.label, 4) AS label, c.n, c.mean, c.m2, c.peak
FROM {{ counts }} AS c
WHERE {{ d.as_integer("SUBSTR(c.label, 1, 3)" | sql) }} <> {{ fold }}
