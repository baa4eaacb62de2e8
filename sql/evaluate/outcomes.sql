{# Returns: term, part_of_term, unit, and for each count of `keyed`: its `n`, its value's rows `value_n`, its class's
   `share` of the rows that it is set against, and how many `times` it is to be taken. #}
SELECT
    c.term, c.part_of_term, c.unit, SUM(c.n) OVER (PARTITION BY c.term, c.value_key) AS value_n,
    SUM(c.n) OVER (PARTITION BY c.term, c.given, c.label_key) / SUM(c.n) OVER (PARTITION BY c.term, c.given) AS share,
    c.n, 1 AS times
FROM ({{ keyed }}) AS c
