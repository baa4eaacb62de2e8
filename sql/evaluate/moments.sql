{# Returns: term, label, n, mean and variance, for each gaussian term and each class that has a value of it. #}
SELECT c.term, c.label, c.n, c.mean, c.m2 / c.n
FROM {{ counts }} AS c
WHERE c.part = 'count' AND c.mean IS NOT NULL
