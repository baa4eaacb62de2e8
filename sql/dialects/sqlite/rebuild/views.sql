{# Returns: the name and definition of each view that may read `state`. #}
SELECT name, sql
FROM main.sqlite_master
WHERE type = 'view' AND instr(sql, {{ mark | text }}) > 0
