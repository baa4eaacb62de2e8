{# Returns: one row, about the values `x` that several of the labelled `rows` have: how many such values there are,
   how many rows they have, and for how many of those rows another with the same value, drawn at random, is expected
   to have another label. Last comes the number of all the rows that have a value. #}
SELECT
    COUNT(CASE WHEN r.n > 1 THEN 1 END), SUM(CASE WHEN r.n > 1 THEN r.n END),
    SUM((r.n * r.n - r.squares) / NULLIF(r.n - 1, 0)), SUM(r.n)
FROM (
    SELECT SUM(r.n) AS n, SUM(r.n * r.n) AS squares
    FROM (
        SELECT r.x, {{ d.as_double("COUNT(*)" | sql) }} AS n
        FROM ({{ rows }}) AS r
        WHERE r.label IS NOT NULL AND r.x IS NOT NULL
        GROUP BY r.x, r.label
    ) AS r
    GROUP BY r.x
) AS r
