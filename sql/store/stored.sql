{# Returns: the rows of summary.sql for a stored revision, which has them at hand. #}
SELECT c.part, c.term, CASE WHEN c.part = 'model' THEN c.value ELSE c.label END, c.n, c.k, 0
FROM {{ counts }} AS c
WHERE c.part IN ('class', 'all', 'empty', 'skipped', 'base', 'model')
    AND CASE c.part WHEN 'base' THEN c.k = 0 WHEN 'model' THEN c.feature = 'revision' ELSE 1 = 1 END
