{# Returns: how many rows have a label, and a `cell` too; then how many of all have that cell, and a number `x` there;
   and the least and greatest of those. #}
SELECT
    COUNT(r.label), COUNT(CASE WHEN r.label IS NOT NULL THEN r.cell END), COUNT(r.cell), COUNT(r.x), MIN(r.x), MAX(r.x)
FROM ({{ rows }}) AS r
